"""What to expect of a club from the way it came into its division."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pitchcast.models.cups import is_cup_by_name, neutral_grounds
from pitchcast.models.paired.history import CLUBS, History, columns_of

TIER_GAP_GOALS = 0.8
"""The margin by which a division's average club beats the next one's, until results say more."""

# Goal difference per match in a first season, until a division's own arrivals say more.
_PROMOTED_EDGE, _RELEGATED_EDGE, _PRIOR_MATCHES = -0.4, 0.3, 80
_ABSENCE_DAYS = 270  # Longer than any break between seasons, and shorter than a season away.
_FOUNDING_DAYS = 60  # Clubs first seen this soon after a division's first match were already in it.
_SEASON_DAYS = 330
_OUTSIDE = -1


@dataclass(frozen=True, eq=False)
class Pairings:
    """Meetings, each seen from before it is played. A club never seen has the last number."""

    clubs: np.ndarray
    divisions: np.ndarray
    """Each side's division. In a cup tie each keeps its own."""
    edges: np.ndarray
    """The margin over an average club of the division that each side's way into it suggests."""
    origins: np.ndarray
    """Each side's last division, or -1 for a club with no recent match."""
    neutral: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Pairings":
        return Pairings(*(values[..., rows] for values in vars(self).values()))


class _Appearances:
    """Finds, for a label such as a club, its entries among the first so many matches."""

    def __init__(self, labels: np.ndarray, matches: np.ndarray, match_count: int) -> None:
        self.stride = match_count + 1
        keys = labels * self.stride + matches
        self.order = keys.argsort(kind="stable")
        self.keys = keys[self.order]

    def span(self, labels: np.ndarray, known: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        """Where each label's entries in the first `known` matches start and stop in `order`."""
        start = labels * self.stride
        return self.keys.searchsorted(start), self.keys.searchsorted(start + known)


class Arrivals:
    """Follows clubs between divisions, and how the earlier clubs on each route have fared.

    Every answer uses only the first `known` matches of the history. A *side* is one club's part
    in one match, numbered with all the home sides first. Teams that have played in no league
    share one division, which has the number of the first cup.
    """

    def __init__(self, history: History) -> None:
        self.history = history
        self.tiers = history.tiers
        count = len(history)
        match = np.tile(np.arange(count), 2)
        clubs, competitions = history.clubs.ravel(), history.divisions[match]
        days = history.days[match]
        known = history.days.searchsorted(history.days)[match]
        self._by_club = _Appearances(clubs, match, count)
        # The arrays over sides end in a filler, so that -1 can be the index of "none".
        self._sides = np.append(self._by_club.order, -1)
        self._unattached = int(history.is_cup.argmax())
        divisions = competitions
        if (in_cup := history.is_cup[competitions]).any():
            is_first = self.latest_sides(clubs, match) < 0
            divisions = np.where(in_cup, self._unattached, competitions)
            divisions = divisions[self._spread(~in_cup | is_first)]
        self._days = np.append(days, 0)
        self._divisions = np.append(divisions, 0)
        self._opening = np.full(len(self.tiers), 2 * count)
        np.minimum.at(self._opening, competitions, match)

        latest = self.latest_sides(clubs, known)
        origins = self._origins(latest, divisions, known)
        arrival = self._spread((origins != divisions) | (latest < 0))
        moved, since = (origins != divisions)[arrival], days - days[arrival]
        first_season = moved & (since < _SEASON_DAYS)
        routes = self._routes(origins[arrival], divisions)
        self._by_route = _Appearances(routes[first_season], match[first_season], count)
        margins = (history.goals - history.goals[::-1]).ravel()[first_season]
        self._margin_sums = np.append(0, margins[self._by_route.order].cumsum())

        edges = moved * self._usual_edges(origins, divisions, known)[arrival]
        edges *= 0.5 ** (since / _SEASON_DAYS)
        self._edges = np.append(edges, 0)
        by_side = (values.reshape(2, -1) for values in (divisions, edges, origins))
        home_and_away, edges, origins = by_side
        self.played = Pairings(history.clubs, home_and_away, edges, origins, history.neutral)

    def latest_sides(self, clubs: np.ndarray, known: np.ndarray | int) -> np.ndarray:
        """Each club's latest side, or -1."""
        start, stop = self._by_club.span(clubs, known)
        return self._sides[np.where(stop > start, stop - 1, -1)]

    def standing(self, clubs: np.ndarray, known: int) -> tuple[np.ndarray, np.ndarray]:
        """The division and the edge of each club at its latest match."""
        latest = self.latest_sides(clubs, known)
        return self._divisions[latest], self._edges[latest]

    def place(self, fixtures: pd.DataFrame, known: np.ndarray | int) -> Pairings:
        """Fixtures as pairings. One with no known league is in the higher of its clubs' last.

        Clubs of two divisions on one tier keep their own, as they do in a cup.
        """
        names = self.history.club_names
        sides = columns_of(fixtures, CLUBS, "fixtures")
        clubs = np.array([names.get_indexer(side) for side in sides])
        clubs[clubs < 0] = len(names)
        latest = self.latest_sides(clubs, known)

        last = self._divisions[np.where(latest < 0, latest[::-1], latest)]
        divisions = np.where(self.tiers[last[::-1]] < self.tiers[last], last[::-1], last)
        latest_match = self.history.divisions[known - 1] if len(self.history) else 0
        usual = np.where(self.history.is_cup[latest_match], self._unattached, latest_match)
        divisions = np.where((latest < 0).all(axis=0), usual * (np.asarray(known) > 0), divisions)
        if "league" in fixtures:
            leagues = fixtures["league"].to_numpy()
            named = self.history.division_names.get_indexer(leagues)
            is_known = (named >= 0) & (self._opening[named] < known)
            sounds_like_cup = [bool(is_cup_by_name(str(league))) for league in leagues]
            in_cup = np.where(is_known, self.history.is_cup[named], sounds_like_cup).astype(bool)
            has_cups = self.history.is_cup.any() & (self._opening[self._unattached] < known)
            own = np.where(
                (latest < 0) & has_cups, self._unattached, np.where(latest < 0, divisions, last)
            )
            divisions = np.where(in_cup, own, np.where(is_known, named, divisions))

        origins = self._origins(latest, divisions, known)
        usual = self._usual_edges(origins, divisions, known)
        edges = np.where(origins == divisions, self._edges[latest], usual)
        return Pairings(clubs, divisions, edges, origins, neutral_grounds(fixtures))

    def _origins(
        self, latest: np.ndarray, divisions: np.ndarray, known: np.ndarray | int
    ) -> np.ndarray:
        today = self._days[known - 1]
        # Only a league has a fixture every week: a nation may go a year without a match.
        lapsed = (today - self._days[latest] > _ABSENCE_DAYS) & ~self.history.is_cup[divisions]
        absent = (latest < 0) | lapsed
        opening = self._opening[divisions]
        founding = (opening >= known) | (today - self._days[opening] < _FOUNDING_DAYS)
        return np.where(absent, np.where(founding, divisions, _OUTSIDE), self._divisions[latest])

    def _spread(self, marked: np.ndarray) -> np.ndarray:
        """For each side, the club's latest marked side. Every club's first must be marked."""
        order = self._by_club.order
        positions = np.maximum.accumulate(np.where(marked[order], np.arange(len(order)), 0))
        spread = np.empty_like(order)
        spread[order] = order[positions]
        return spread

    def _routes(self, origins: np.ndarray, divisions: np.ndarray) -> np.ndarray:
        return (origins - _OUTSIDE) * len(self.tiers) + divisions

    def _usual_edges(
        self, origins: np.ndarray, divisions: np.ndarray, known: np.ndarray | int
    ) -> np.ndarray:
        """Mean first-season margin of the earlier clubs that made the same move."""
        rise = np.where(origins == _OUTSIDE, 1, self.tiers[origins] - self.tiers[divisions])
        prior = _PROMOTED_EDGE * (rise > 0) + _RELEGATED_EDGE * (rise < 0)
        start, stop = self._by_route.span(self._routes(origins, divisions), known)
        margins = self._margin_sums[stop] - self._margin_sums[start]
        return (margins + prior * _PRIOR_MATCHES) / (stop - start + _PRIOR_MATCHES)
