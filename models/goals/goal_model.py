"""What the goal models share: the linear predictor, the settings and the forecast."""

from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import gammaln

from pitchcast.models.goals.grid import ScoreGrid
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.paired.history import GOALS, History, refuse
from pitchcast.models.paired.likelihood import Design
from pitchcast.models.paired.strength_model import Days, Shrinkage, StrengthModel, Term

RATE_TERMS = (Term("intercept", 0.12, 3), Term("home_advantage", 0.27, 10))

# Rows are the home log rate, the away log rate and the shape. Columns are attack and defence for
# the clubs, and the intercept, home advantage and shape for the shared terms. On neutral ground
# each side has half the advantage, which leaves the total of goals about the same.
WITH_SHAPE = Design(
    home=np.array([[1.0, 0], [0, -1], [0, 0]]),
    away=np.array([[0.0, -1], [1, 0], [0, 0]]),
    shared=np.array([[1.0, 1, 0], [1, 0, 0], [0, 0, 1]]),
    neutral=np.array([[1.0, 0.5, 0], [1, 0.5, 0], [0, 0, 1]]),
)
WITHOUT_SHAPE = Design(
    WITH_SHAPE.home[:2], WITH_SHAPE.away[:2], WITH_SHAPE.shared[:2, :2], WITH_SHAPE.neutral[:2, :2]
)

_ATTACK_DEFENCE_CORRELATION = 0.75
# An unshrunk fit to a few matches can put a rate far outside what the grid can hold.
_LOG_RATE_LIMITS = np.log([1e-4, 15])
_FIXTURES_PER_GRID = 2000


class GoalModel(StrengthModel):
    """log(rate) = intercept + home advantage + the scorer's attack - the opponent's defence.

    A match's weight halves every `half_life_days` before the latest one, and matches older than
    `window_days` are left out; None turns either off. `shrinkage` is the prior precision of each
    strength, and 0 gives plain maximum likelihood.
    """

    _design = WITH_SHAPE
    _strength_names = ("attack", "defence")
    _strength_precision = np.linalg.inv(
        [[1, _ATTACK_DEFENCE_CORRELATION], [_ATTACK_DEFENCE_CORRELATION, 1]]
    )
    _strength_per_goal = 0.37
    _information_per_match = 1.3
    _needs_whole_goals: ClassVar[bool] = True

    def __init__(
        self, *, half_life_days: Days = 270, window_days: Days = 1826, shrinkage: Shrinkage = 10
    ) -> None:
        self.half_life_days = half_life_days
        self.window_days = window_days
        self.shrinkage = shrinkage

    def score_grid(self, fixtures: pd.DataFrame) -> ScoreGrid:
        """The probability of every score in each fixture."""
        return self._grid_of(self._fitted_predictors(fixtures))

    @property
    def log_likelihood_(self) -> float:
        """The weighted log-likelihood of the fitted scores, without the penalty."""
        fitted = self.state_.likelihood
        return super().log_likelihood_ - float(np.sum(gammaln(fitted.goals + 1) @ fitted.weights))

    def _grid(self, rates: np.ndarray, shape: np.ndarray) -> ScoreGrid:
        """The family's grid, from the home and away rates and a shape for each fixture."""
        raise NotImplementedError

    def _grid_of(self, predictors: np.ndarray) -> ScoreGrid:
        return self._grid(np.exp(predictors[:2].clip(*_LOG_RATE_LIMITS)), predictors[2:].ravel())

    def _columns(self, predictors: np.ndarray) -> dict[str, np.ndarray]:
        batches = np.array_split(predictors, predictors.shape[1] // _FIXTURES_PER_GRID + 1, axis=1)
        grids = map(self._grid_of, batches)
        values = np.vstack([np.hstack([grid.outcomes(), grid.expected_goals()]) for grid in grids])
        names = [*PROBABILITIES, "home_expected_goals", "away_expected_goals"]
        return dict(zip(names, values.T, strict=True))

    def _read(self, matches: pd.DataFrame) -> History:
        history = History.of(matches)
        if self._needs_whole_goals and (history.goals % 1).any():
            fractional = (matches[GOALS].to_numpy(dtype=float) % 1).any(axis=1)
            refuse(matches, fractional, "has a fraction of a goal. Only Poisson can fit those")
        return history
