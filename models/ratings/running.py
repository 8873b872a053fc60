"""Ratings that are nudged after every match."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import tanh
from typing import ClassVar

import numpy as np
import pandas as pd

from pitchcast.models.paired.arrivals import TIER_GAP_GOALS, Arrivals, Pairings
from pitchcast.models.paired.walking import WalkingForecaster
from pitchcast.models.ratings.expected_score import USUAL_EVEN_DRAW, split_draws

Rating = list[float]
"""A club's rating at home and its rating away."""
_Side = tuple[int, int, int, float]

# The share of the way that one match moves each league-wide running mean.
_LEVEL_RATE, _HOME_RATE, _DRAW_RATE = 0.02, 0.002, 0.0005
_RECORD_KEPT = 0.5
"""How much of a promoted or relegated club's rating is its own, not the usual for that move."""


@dataclass
class RatingState:
    """The ratings after the first `known` matches. Lists are faster than arrays one at a time."""

    ratings: dict[int, Rating]
    levels: list[float]
    """Each division's mean rating."""
    home_log_odds: float = 0.35
    even_draw: float = USUAL_EVEN_DRAW
    known: int = 0


class RunningRating(WalkingForecaster[RatingState]):
    """The bookkeeping behind Elo and pi-ratings. A subclass writes `_lead` and `_update`.

    Home advantage and the rate of draws are learned as the matches pass. A club that is new to a
    division moves towards the rating usual for clubs that came into it the same way.
    """

    _average: ClassVar[float]
    _rating_per_goal: ClassVar[float]

    def _lead(self, home: Rating, away: Rating) -> float:
        """The log odds of the home side's expected score, before the league's home advantage."""
        raise NotImplementedError

    def _update(
        self, home: Rating, away: Rating, margin: float, surprise: float, neutral: bool
    ) -> None:
        """Change both ratings, given the goal difference and the score less the expected score."""
        raise NotImplementedError

    def _table(self) -> pd.DataFrame:
        ratings = self.state_.ratings
        teams = pd.Index(self.arrivals_.history.club_names[list(ratings)].tolist(), name="team")
        return pd.DataFrame(list(ratings.values()), teams, ["home", "away"]).sort_index()

    def _learn(self, arrivals: Arrivals, known: int, earlier: RatingState | None) -> RatingState:
        state = earlier or RatingState({}, [])
        new_tiers = arrivals.tiers[len(state.levels) :]
        gap = TIER_GAP_GOALS * self._rating_per_goal
        state.levels += (self._average - gap * new_tiers).tolist()
        new = slice(state.known, known)
        margins = np.subtract(*arrivals.history.goals[:, new]).tolist()
        for (neutral, home_side, away_side), margin in zip(
            _rows(arrivals.played.take(new)), margins, strict=True
        ):
            home = state.ratings[home_side[0]] = self._rating(state, *home_side)
            away = state.ratings[away_side[0]] = self._rating(state, *away_side)
            expected = (1 + tanh(self._log_odds(state, home, away, neutral) / 2)) / 2
            surprise = (margin > 0) + (margin == 0) / 2 - expected
            self._update(home, away, margin, surprise, neutral)
            if (division := home_side[1]) == away_side[1]:
                mean = (sum(home) + sum(away)) / 4
                state.levels[division] += _LEVEL_RATE * (mean - state.levels[division])
            state.home_log_odds += _HOME_RATE * surprise * (not neutral)
            evenness = 4 * expected * (1 - expected)
            state.even_draw += _DRAW_RATE * ((margin == 0) - state.even_draw * evenness)
        state.known = known
        return state

    def _predictors(self, state: RatingState, pairings: Pairings) -> np.ndarray:
        leads = [
            self._log_odds(state, self._rating(state, *home), self._rating(state, *away), neutral)
            for neutral, home, away in _rows(pairings)
        ]
        return np.array([leads, np.full(len(leads), state.even_draw)])

    def _log_odds(self, state: RatingState, home: Rating, away: Rating, neutral: bool) -> float:
        if neutral:
            return self._lead(on_neutral_ground(home), on_neutral_ground(away))
        return self._lead(home, away) + state.home_log_odds

    def _columns(self, predictors: np.ndarray) -> dict[str, np.ndarray]:
        return split_draws(*predictors)

    def _rating(
        self, state: RatingState, club: int, division: int, origin: int, edge: float
    ) -> Rating:
        """The rating that a club brings to a match in `division`."""
        own = state.ratings.get(club)
        if own and origin == division:
            return own
        usual = state.levels[division] + self._rating_per_goal * edge
        if not own or origin < 0:
            return [usual, usual]
        return [usual + _RECORD_KEPT * (rating - usual) for rating in own]


def on_neutral_ground(rating: Rating) -> Rating:
    return [sum(rating) / 2] * 2


def _rows(pairings: Pairings) -> Iterator[tuple[bool, _Side, _Side]]:
    """Whether the ground is neutral, then the club, division, origin and edge of each side."""
    columns = pairings.clubs, pairings.divisions, pairings.origins, pairings.edges
    home, away = (zip(*(each[side].tolist() for each in columns), strict=True) for side in (0, 1))
    return zip(pairings.neutral.tolist(), home, away, strict=True)
