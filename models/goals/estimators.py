"""The five goal models. Each adds a family and its grid to `GoalModel`."""

import numpy as np

from pitchcast.models.goals import families
from pitchcast.models.goals.goal_model import RATE_TERMS, WITHOUT_SHAPE, GoalModel
from pitchcast.models.goals.grid import GOALS, ScoreGrid, poisson_masses
from pitchcast.models.paired.strength_model import Term


class Poisson(GoalModel):
    """Independent Poisson goals from each club's attack and defence.

    After Maher (1982). It also fits fractional goals, such as expected goals, as they are.
    """

    _family = families.poisson
    _design = WITHOUT_SHAPE
    _terms = RATE_TERMS
    _needs_whole_goals = False

    def _grid(self, rates: np.ndarray, shape: np.ndarray) -> ScoreGrid:
        return ScoreGrid.poisson(rates[0], rates[1])


class DixonColes(GoalModel):
    """Poisson goals with a correction to the four lowest scores.

    After Dixon and Coles (1997); a negative `rho` adds draws. Unlike theirs, the correction is
    weakened for any fixture in which it would make a probability negative.
    """

    _family = families.dixon_coles
    _terms = (*RATE_TERMS, Term("rho", -0.06, 40, (-0.9, 0.9)))

    def _grid(self, rates: np.ndarray, shape: np.ndarray) -> ScoreGrid:
        return ScoreGrid.poisson(rates[0], rates[1], shape)


class ZeroInflatedPoisson(GoalModel):
    """Poisson goals, with an extra chance that a side does not score.

    After Lambert (1992): P(0) = w + (1 - w) exp(-rate), `w` being the `zero_inflation`.
    """

    _family = families.zero_inflated
    _terms = (*RATE_TERMS, Term("zero_inflation", 0, 40, (0, 0.9)))

    def _grid(self, rates: np.ndarray, shape: np.ndarray) -> ScoreGrid:
        w = shape[:, None]
        home, away = (w * (GOALS == 0) + (1 - w) * poisson_masses(side) for side in rates)
        return ScoreGrid.independent(home, away)


class NegativeBinomial(GoalModel):
    """Goals that vary more than Poisson goals do.

    A side's variance is rate (1 + dispersion x rate), so a `dispersion` near 0 is Poisson.
    """

    _family = families.negative_binomial
    _terms = (*RATE_TERMS, Term("dispersion", 0.01, 20, (1e-5, 10)))

    def _grid(self, rates: np.ndarray, shape: np.ndarray) -> ScoreGrid:
        rate, dispersion = rates[:, :, None], shape[:, None]
        # Each mass over the one before it. The grid scales them to sum to 1.
        ratios = rate * (1 + dispersion * GOALS[:-1]) / (1 + dispersion * rate) / GOALS[1:]
        home, away = np.insert(ratios, 0, 1, axis=2).cumprod(axis=2)
        return ScoreGrid.independent(home, away)


class BivariatePoisson(GoalModel):
    """Poisson goals that rise and fall together.

    After Karlis and Ntzoufras (2003): a count of rate `covariance` is added to both sides' own.
    """

    _family = families.bivariate_poisson
    _terms = (*RATE_TERMS, Term("covariance", 0.05, 20, (0, 10)))

    def _grid(self, rates: np.ndarray, shape: np.ndarray) -> ScoreGrid:
        own = ScoreGrid.poisson(rates[0], rates[1]).probabilities
        weights = np.zeros_like(own)
        for common, chance in enumerate(poisson_masses(shape).T):
            rest = len(GOALS) - common
            weights[:, common:, common:] += chance[:, None, None] * own[:, :rest, :rest]
        return ScoreGrid.scaled(weights)
