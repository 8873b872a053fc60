"""One sample of goal counts: Poisson and zero-inflated fits, and tests of the Poisson."""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import lambertw

from pitchcast.models.goals import families
from pitchcast.models.paired.newton import Quadratic, cholesky_solver, maximise

_LEAST_EXPECTED = 5


@dataclass(frozen=True)
class CountFit:
    """P(k) = w [k = 0] + (1 - w) Poisson(k; rate). A Poisson has w = 0."""

    rate: float
    w: float = 0.0

    def masses(self, counts: np.ndarray) -> np.ndarray:
        return self.w * (counts == 0) + (1 - self.w) * stats.poisson.pmf(counts, self.rate)

    def negative_log_likelihood(self, counts: np.ndarray) -> float:
        return float(0 - np.log(self.masses(counts)).sum())


def wald_interval(counts: np.ndarray) -> tuple[float, float]:
    """The 95% interval of a Poisson rate, m +- 1.96 sqrt(m / n), cut off at 0."""
    reach = 1.96 * np.sqrt(counts.mean() / len(counts))
    return max(counts.mean() - reach, 0.0), counts.mean() + reach


def _maximum_likelihood(counts: np.ndarray) -> CountFit:
    # The sample as both sides of a match has twice the log-likelihood, and the same maximum.
    both = np.array([[1.0, 0], [1, 0], [0, 1]])

    def likelihood(point: np.ndarray) -> Quadratic:
        predictors = np.outer(both @ point, np.ones(len(counts)))
        each = families.zero_inflated(predictors, np.array([counts, counts]))
        value, gradient, hessian = (part.sum(axis=-1) for part in each)
        return Quadratic(value, gradient @ both, lambda: cholesky_solver(-both.T @ hessian @ both))

    start = np.array([np.log(counts.mean()), 0])
    log_rate, w = maximise(likelihood, [start], bounds=(0, 1), last_step=1e-6)
    return CountFit(np.exp(log_rate), w)


def _moments(counts: np.ndarray) -> CountFit:
    mean = counts.mean()
    rate = max(np.mean(counts**2) / mean - 1, mean)
    return CountFit(rate, 1 - mean / rate)


def _expectation_maximisation(counts: np.ndarray) -> CountFit:
    mean, zeros = float(counts.mean()), float(np.mean(counts == 0))
    w, change = zeros, 1.0
    while abs(change) > 1e-13:
        # The expected share of structural zeros becomes w, and the other matches give the rate.
        change = zeros * w / (w + (1 - w) * exp(-mean / (1 - w))) - w
        w += change
    return CountFit(mean / (1 - w), w)


def _zero_truncated(counts: np.ndarray) -> CountFit:
    positive_mean = counts[counts > 0].mean()
    rate = positive_mean + lambertw(-positive_mean * np.exp(-positive_mean)).real
    return CountFit(rate, 1 - counts.mean() / rate)


_ESTIMATORS: dict[str, Callable[[np.ndarray], CountFit]] = {
    "maximum_likelihood": _maximum_likelihood,
    "moments": _moments,
    "em": _expectation_maximisation,
    "zero_truncated": _zero_truncated,
}


def zero_inflated_fits(sample: ArrayLike) -> dict[str, CountFit]:
    """The zero-inflated Poisson by four estimators. All but `moments` reach the same maximum.

    With no more zeros than a Poisson expects, every estimator gives that Poisson.
    """
    counts = np.asarray(sample, dtype=float)
    if not counts.size or not ((counts >= 0) & (counts % 1 == 0)).all():
        raise ValueError("A sample is one or more whole numbers, none below 0")
    if np.mean(counts == 0) <= np.exp(-counts.mean()):
        return dict.fromkeys(_ESTIMATORS, CountFit(counts.mean()))
    return {name: estimate(counts) for name, estimate in _ESTIMATORS.items()}


@dataclass(frozen=True)
class FitTest:
    """A test of the Poisson. The default is one that the sample is too small for."""

    statistic: float = np.nan
    degrees_of_freedom: int = 0
    p_value: float = np.nan


def dispersion_test(counts: np.ndarray) -> FitTest:
    """Fisher's two-sided test of whether the variance equals the mean."""
    freedom = len(counts) - 1
    if not freedom or not counts.any():
        return FitTest()
    statistic = freedom * counts.var(ddof=1) / counts.mean()
    below = stats.chi2.cdf(statistic, freedom)
    return FitTest(statistic, freedom, 2 * min(below, 1 - below))


def chi_square_test(counts: np.ndarray) -> FitTest:
    """Pearson's test, with neighbouring counts pooled until each cell expects five matches."""
    size = len(counts)
    up_to = size * stats.poisson.cdf(np.arange(3 * counts.max() + 1), counts.mean())
    tops, covered = [], 0.0
    for top, expected in enumerate(up_to):
        if min(expected - covered, size - expected) >= _LEAST_EXPECTED:
            tops.append(top)
            covered = expected
    if len(tops) < 2:
        return FitTest()
    observed = np.bincount(np.searchsorted(tops, counts), minlength=len(tops) + 1)
    result = stats.chisquare(observed, np.diff([0, *up_to[tops], size]), ddof=1)
    return FitTest(result.statistic, len(tops) - 1, result.pvalue)


def zero_inflation_test(counts: np.ndarray) -> FitTest:
    """The likelihood-ratio test of w = 0.

    That is the edge of w's range, so under a Poisson the statistic is 0 half the time and
    chi-square otherwise (Self and Liang, 1987).
    """
    poisson, inflated = CountFit(counts.mean()), zero_inflated_fits(counts)["zero_truncated"]
    gain = poisson.negative_log_likelihood(counts) - inflated.negative_log_likelihood(counts)
    return FitTest(2 * gain, 1, stats.chi2.sf(2 * gain, 1) / 2) if gain > 0 else FitTest(0, 1, 1)
