"""Elo ratings."""

from math import log
from typing import Annotated

import pandas as pd
from annotated_types import Ge, Gt, Le

from pitchcast.models.ratings.running import Rating, RunningRating

_LOG_ODDS_PER_POINT = log(10) / 400


class Elo(RunningRating):
    """Elo ratings, which move further after a wide margin.

    The expected score is 1 / (1 + 10^(-lead / 400)), and the winner takes
    k (1 + margin)^margin_power x (score - expected score) points from the loser, after Hvattum
    and Arntzen (2010). A `margin_power` of 0 is plain Elo. Draws follow `split_draws`, not their
    ordered logit.
    """

    _average = 1500.0
    _rating_per_goal = 165.0

    def __init__(
        self,
        *,
        k: Annotated[float, Gt(0), Le(200)] = 12,
        margin_power: Annotated[float, Ge(0), Le(2)] = 0.3,
    ) -> None:
        self.k = k
        self.margin_power = margin_power

    @property
    def strengths_(self) -> pd.DataFrame:
        """Each club's `rating` after its latest match."""
        return self._table()["home"].to_frame("rating")

    def _lead(self, home: Rating, away: Rating) -> float:
        return _LOG_ODDS_PER_POINT * (home[0] - away[0])

    def _update(
        self, home: Rating, away: Rating, margin: float, surprise: float, neutral: bool
    ) -> None:
        points = self.k * (1 + abs(margin)) ** self.margin_power * surprise
        home[0] = home[1] = home[0] + points
        away[0] = away[1] = away[0] - points
