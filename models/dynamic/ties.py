"""Cup ties: matches that are no part of a league's season, and may join any two teams."""

from dataclasses import dataclass, field
from math import cosh, exp, isnan
from typing import NamedTuple

import numpy as np

from pitchcast.models.dynamic.axis import Kind
from pitchcast.models.dynamic.division import Division
from pitchcast.models.dynamic.evidence import Readings
from pitchcast.models.dynamic.match_days import MatchDay
from pitchcast.models.dynamic.scale import Combination, RandomWalk, ReadingTerm, Scale, observe
from pitchcast.models.dynamic.teams import Register, Team
from pitchcast.models.dynamic.tuning import Constants, Cups, Level

LAPSE_DAYS = 400
"""A club whose league has no match of it for this long is rated from its cup ties alone."""

_MOST_PEERS = 500
"""A new team is compared with at most this many others, which bounds the cost."""

_MOST_EXTRA_GOALS = 3
"""A match counts as having at most this many times more goals than were expected."""


class Side(NamedTuple):
    """What one team brings to a tie, as expected values."""

    strength: float
    ground: float
    pace: float


@dataclass(eq=False)
class Cup:
    """How one competition differs from the others."""

    advantage: RandomWalk
    pace: RandomWalk
    leagues: set[str] = field(default_factory=set)
    """Those whose clubs have played in it."""


class Ties:
    """Forecasts cup ties and learns from them.

    A club's strength on the scale is its league's level plus its strength within the league, so a
    tie moves both clubs and both leagues. A team with no league has an entry of its own.
    """

    def __init__(self, constants: Constants, level: Level, scale: Scale, teams: Register) -> None:
        self._constants, self._level, self._scale, self._teams = constants, level, scale, teams
        self.cups: dict[str | None, Cup] = {}
        self._advantages = {
            kind: RandomWalk(cups.advantage, cups.advantage_spread**2)
            for kind, cups in constants.cups.items()
        }
        self._unattached: list[int] = []
        self._first_day: int | None = None

    def entrants(self, names: np.ndarray, cup: str | None) -> list[Team | None]:
        known = self.cups.get(cup or "")
        return [self._teams.entrant(name, cup, known.leagues if known else ()) for name in names]

    def kind(self, teams: list[Team | None], cup: str | None) -> str:
        """Which constants apply: `clubs` where leagues take part, and otherwise `nations`."""
        known = self.cups.get(cup or "")
        has_leagues = (known and known.leagues) or any(team and team.season for team in teams)
        return "clubs" if has_leagues else "nations"

    def setting(self, kind: str, cup: str | None) -> tuple[float, float]:
        """The home advantage and the pace that a tie owes to its competition."""
        own = self.cups.get(cup or "")
        advantage = self._advantages[kind].mean + (own.advantage.mean if own else 0)
        return advantage, own.pace.mean if own else 0

    def earnestness(self, kind: str, cup: str | None) -> float:
        """The share of the gap between two teams that shows in the competition."""
        return self._constants.cups[kind].friendly if "friendl" in str(cup).lower() else 1

    def side(self, team: Team, day: int | None = None) -> Side:
        """`team` on `day`, or as it was last seen."""
        strength = self._scale.mean(team.entry)
        if team.season is None:
            return Side(strength, team.ground.mean, team.pace.mean)
        division = team.season.division if day is None else team.season.division.aged(day)
        slot = division.slots[team.name]
        pace = division.pace / 2 + division.paces[slot]
        return Side(strength + division.strengths[slot], division.grounds[slot], pace)

    def newcomer(self, kind: str, day: int, opponent: Side | None = None) -> tuple[Side, float]:
        """A team never seen, and the variance of its strength.

        It is like the other teams that have no league, and like the opponent that it was given.
        """
        cups = self._constants.cups[kind]
        peers = np.array(
            [self._scale.mean(entry) for entry in self._unattached[-_MOST_PEERS:]] or [0]
        )
        strength = peers.mean()
        if opponent:
            strength += cups.likeness * (opponent.strength - strength)
        # In the first year every team is new, and none is weaker or more of an unknown for it.
        variety = min(cups.newcomer_variety, 1)
        if self._first_day is not None and day - self._first_day > 365:
            strength, variety = strength - cups.newcomer_gap, cups.newcomer_variety
        variance = cups.newcomer_spread**2 + variety**2 * peers.var()
        return Side(strength, 0, cups.pace / 2), variance

    def parts(self, fixtures: MatchDay) -> np.ndarray:
        """The `PARTS` of each fixture."""
        day, cup, scale = fixtures.day, fixtures.league, self._level.scale
        rows = []
        for names, venue in zip(fixtures.pairs, fixtures.venues, strict=True):
            teams = self.entrants(names, cup)
            kind = self.kind(teams, cup)
            first, second = (self.side(team, day) if team else None for team in teams)
            home = first or self.newcomer(kind, day, second)[0]
            away = second or self.newcomer(kind, day, first)[0]
            advantage, pace = self.setting(kind, cup)
            usual, share = self._constants.cups[kind].pace / 2, scale * self.earnestness(kind, cup)
            rows.append(
                (
                    venue * scale * (advantage + home.ground + away.ground),
                    0,
                    share * home.strength,
                    share * away.strength,
                    pace + 2 * usual,
                    home.pace - usual,
                    away.pace - usual,
                )
            )
        return np.array(rows)

    def learn(self, matches: MatchDay, readings: Readings) -> None:
        day, name = matches.day, matches.league
        if self._first_day is None:
            self._first_day = day
        for row, names, venue in zip(
            matches.rows.tolist(), matches.pairs, matches.venues.tolist(), strict=True
        ):
            found = self.entrants(names, name)
            kind = self.kind(found, name)
            cups = self._constants.cups[kind]
            if name not in self.cups:
                self.cups[name] = Cup(
                    RandomWalk(0, cups.own_advantage**2), RandomWalk(0, cups.own_pace**2)
                )
            cup, teams = self.cups[name], self._entered(found, names, kind, matches)
            share = self.earnestness(kind, name)
            home, away = (self.side(team) for team in teams)
            supremacy = share * (home.strength - away.strength)
            supremacy += venue * (self.setting(kind, name)[0] + home.ground + away.ground)
            for value, noise, loadings in readings.of_tie(row, kind):
                terms = self._terms(teams, day, venue, share, loadings)
                if venue:
                    shared = [self._advantages[kind], cup.advantage]
                    shared += [team.ground for team in teams if team.season is None]
                    terms += [_Scaled(walk, loadings[Kind.TRUE]) for walk in shared]
                observe(terms, value, noise, cups.greatest_surprise)
            pace = cup.pace.mean + home.pace + away.pace
            expected = exp(pace) * cosh(self._level.scale * supremacy / 2)
            paces = [cup.pace, *(team.pace.on(day) for team in teams if team.season is None)]
            # The log of the goals is linearised at their expectation, as a goalless match has none.
            if not isnan(goals := readings.goals[row]):
                extra = min(goals / expected - 1, _MOST_EXTRA_GOALS)
                value = sum(walk.mean for walk in paces) + extra
                observe(paces, value, 0.5 / expected + cups.pace_noise**2)

    def release(self, team: Team, kind: str, day: int) -> None:
        """Give a club that has no league any more an entry of its own, starting from its record."""
        if team.season is not None:
            side, cups = self.side(team), self._constants.cups[kind]
            strength = side.strength - self._scale.mean(team.entry)
            walk = RandomWalk(strength, cups.newcomer_spread**2, cups.drift, day)
            self._detach(team, self._scale.add(walk, team.entry), side, cups, day)

    def _entered(
        self, found: list[Team | None], names: np.ndarray, kind: str, matches: MatchDay
    ) -> list[Team]:
        """The two teams of a tie that is being played, with any newcomer registered."""
        day, cup, cups = matches.day, matches.league or "", self._constants.cups[kind]
        priors = [
            None if team else self.newcomer(kind, day, self.side(opponent) if opponent else None)
            for team, opponent in zip(found, found[::-1], strict=True)
        ]
        teams = []
        for team, name, prior in zip(found, names, priors, strict=True):
            if team is None:
                assert prior
                team = self._teams.add(Team(name, cup, -1, day))
                entry = self._scale.add(RandomWalk(prior[0].strength, prior[1], cups.drift, day))
                self._detach(team, entry, prior[0], cups, day)
            elif team.season and day - team.season.division.day > LAPSE_DAYS:
                team.lapsed = team.season
                self.release(team, kind, day)
            if team.season:
                self.cups[matches.league].leagues.add(team.league)
            else:
                team.league = cup
            team.last_day = day
            teams.append(team)
        return teams

    def _detach(self, team: Team, entry: int, side: Side, cups: Cups, day: int) -> None:
        team.season, team.entry = None, entry
        team.ground = RandomWalk(side.ground, cups.ground_spread**2)
        team.pace = RandomWalk(side.pace, cups.pace_spread**2, cups.pace_drift, day)
        self._unattached.append(entry)

    def _terms(
        self, teams: list[Team], day: int, venue: float, share: float, loadings: list[float]
    ) -> list[ReadingTerm]:
        """What a reading holds of the scale, and of each division that a side belongs to."""
        home, away = teams
        terms = [self._scale.difference(home.entry, away.entry, day, share * loadings[Kind.TRUE])]
        designs: dict[Division, np.ndarray] = {}
        for team, sign in zip(teams, (share, -share), strict=True):
            if team.season:
                division = team.season.division
                axis, belief = division.axes[0], division.beliefs[0]
                design = axis.club_design(belief, division.slots[team.name], sign, venue, loadings)
                designs[division] = designs.get(division, 0) + design
        for division, design in designs.items():
            mean, covariance = division.beliefs[0].mean, division.beliefs[0].covariance
            shared = covariance @ design
            terms.append(Combination(design @ mean, design @ shared, shared, mean, covariance))
        return terms


class _Scaled:
    """A multiple of a `RandomWalk`, as a `ReadingTerm`."""

    def __init__(self, walk: RandomWalk, weight: float) -> None:
        self._walk, self._weight = walk, weight
        self.mean, self.variance = weight * walk.mean, weight**2 * walk.variance

    def absorb(self, pull: float, precision: float) -> None:
        self._walk.absorb(self._weight * pull, self._weight**2 * precision)
