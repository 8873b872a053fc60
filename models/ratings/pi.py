"""Pi-ratings."""

from math import copysign, log10
from typing import Annotated

import pandas as pd
from annotated_types import Ge, Gt, Le

from pitchcast.models.ratings.running import Rating, RunningRating, on_neutral_ground

_LOG_ODDS_PER_GOAL = 0.82


class PiRatings(RunningRating):
    """Pi-ratings: a home and an away rating for each club, learned from goal differences.

    After Constantinou and Fenton (2013). A rating r is worth 10^(|r| / 3) - 1 goals against an
    average club. When the margin misses its expectation by e, the ratings in use move by
    learning_rate x 3 log10(1 + |e|), and each club's other rating by `carry_over` times that.
    The expected margin becomes an expected score through a fixed logistic curve. On neutral ground
    a club plays at the mean of its two ratings, and both move alike.
    """

    _average = 0.0
    _rating_per_goal = 1.0

    def __init__(
        self,
        *,
        learning_rate: Annotated[float, Gt(0), Le(1)] = 0.032,
        carry_over: Annotated[float, Ge(0), Le(1)] = 0.9,
    ) -> None:
        self.learning_rate = learning_rate
        self.carry_over = carry_over

    @property
    def strengths_(self) -> pd.DataFrame:
        """Each club's `home` and `away` rating after its latest match."""
        return self._table()

    def _lead(self, home: Rating, away: Rating) -> float:
        return _LOG_ODDS_PER_GOAL * _expected_margin(home, away)

    def _update(
        self, home: Rating, away: Rating, margin: float, surprise: float, neutral: bool
    ) -> None:
        playing = map(on_neutral_ground, (home, away)) if neutral else (home, away)
        error = margin - _expected_margin(*playing)
        change = self.learning_rate * copysign(3 * log10(1 + abs(error)), error)
        in_use, other = change, self.carry_over * change
        if neutral:
            in_use = other = (in_use + other) / 2
        home[0] += in_use
        home[1] += other
        away[1] -= in_use
        away[0] -= other


def _expected_margin(home: Rating, away: Rating) -> float:
    return _goals(home[0]) - _goals(away[1])


def _goals(rating: float) -> float:
    return copysign(10 ** (abs(rating) / 3) - 1, rating)
