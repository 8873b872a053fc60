"""Intervals for mean scores, over matches and over seeds."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

ALPHA = 0.05
"""How often a verdict may be given where there is no difference."""

_ROUNDING = 5e-7
"""Two fits of one model differ by less than this, and may do so consistently."""
_SMALLEST_P_VALUE = 1e-16


@dataclass(frozen=True)
class Estimate:
    """A mean over matches, with an interval if its uncertainty can be known.

    Each source of variation is multiplied by Student's t at its own degrees of freedom, and the
    products are added in quadrature (Banerjee, 1961). Pooling the degrees of freedom, as Welch's
    test does, trusts two or three seeds too much whenever they happen to agree.
    """

    mean: float
    matches: int
    variances: tuple[tuple[float, int], ...] = ()
    """What each source adds to the variance of the mean, with its degrees of freedom."""
    alpha: float = ALPHA
    """How often the interval may miss the true mean."""

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """From one value for each match, as in Student's test. Missing values are left out."""
        column = np.asarray(values, dtype=float).reshape(-1, 1)
        return cls.difference(column, np.zeros_like(column))

    @classmethod
    def difference(cls, scores: ArrayLike, rival_scores: ArrayLike) -> Self:
        """The mean of `scores` minus `rival_scores`, each of shape (matches, seeds).

        Matches and seeds are crossed random effects. The noise of one seed on one match shows in
        the variation of both, so it is taken out of the matches' and counted once. With equally
        many seeds on each side, they are paired in order.
        """
        ours, theirs = (np.asarray(each, dtype=float) for each in (scores, rival_scores))
        shared = ~(np.isnan(ours).any(axis=1) | np.isnan(theirs).any(axis=1))
        ours, theirs, count = ours[shared], theirs[shared], int(shared.sum())
        by_match = ours.mean(axis=1) - theirs.mean(axis=1)
        if count < 2:
            return cls(float(by_match[0]) if count else np.nan, count)
        between_matches, variances = float(by_match.var(ddof=1)) / count, []
        for table in [ours - theirs] if ours.shape == theirs.shape else [ours, theirs]:
            if np.ptp(table, axis=1).max() > _ROUNDING:
                between_seeds, noise = _seed_variances(table)
                between_matches -= noise
                variances.append((between_seeds, table.shape[1] - 1))
        variances.append((max(between_matches, 0), count - 1))
        return cls(float(by_match.mean()), count, tuple(variances))

    @property
    def standard_error(self) -> float:
        """NaN if there is no interval."""
        return math.sqrt(sum(part for part, _ in self.variances)) if self.variances else np.nan

    @property
    def low(self) -> float:
        return self.mean - self._margin(self.alpha)

    @property
    def high(self) -> float:
        return self.mean + self._margin(self.alpha)

    @property
    def p_value(self) -> float:
        """Two-sided, against a true mean of zero: the `alpha` at which `sign` changes."""
        from scipy.optimize import brentq

        def excess(log_alpha: float) -> float:
            return self._margin(math.exp(log_alpha)) + _ROUNDING - abs(self.mean)

        if not self.variances:
            return np.nan
        if excess(0) >= 0:
            return 1.0
        if excess(smallest := math.log(_SMALLEST_P_VALUE)) <= 0:
            return _SMALLEST_P_VALUE
        return math.exp(brentq(excess, smallest, 0))

    @property
    def sign(self) -> int:
        """1 or -1 if the interval is clear of zero, else 0."""
        return int(self.low > _ROUNDING) - int(self.high < -_ROUNDING)

    @property
    def detectable(self) -> float:
        """The smallest true mean whose interval would be clear of zero four times in five."""
        # An interval that misses two times in five ends at the 80th percentile.
        return self._margin(self.alpha) + self._margin(0.4)

    def without_interval(self) -> "Estimate":
        return Estimate(self.mean, self.matches)

    def columns(self, name: str) -> dict[str, float]:
        return {"matches": self.matches, name: self.mean, "low": self.low, "high": self.high}

    def text(self, spec: str = "+z.4f") -> str:
        if not self.variances:
            return f"{self.mean:{spec}}"
        interval = f"{100 * (1 - self.alpha):.4g}% interval {self.low:{spec}} to {self.high:{spec}}"
        return f"{self.mean:{spec}} ({interval})"

    def _margin(self, alpha: float) -> float:
        parts = [stdtrit(freedom, alpha / 2) * math.sqrt(part) for part, freedom in self.variances]
        return math.hypot(*parts) if parts else np.nan


def _seed_variances(table: np.ndarray) -> tuple[float, float]:
    """Of the table's mean: the variance that its seeds show, and the part that noise explains."""
    matches, seeds = table.shape
    by_seed = table.mean(axis=0)
    residuals = table - by_seed - table.mean(axis=1, keepdims=True) + table.mean()
    noise = float((residuals**2).sum()) / ((matches - 1) * (seeds - 1) * matches * seeds)
    # Seeds can pick equally many results by luck, and that does not mean that they never vary.
    is_tie = np.ptp(by_seed) < 1e-12
    return noise if is_tie else float(by_seed.var(ddof=1)) / seeds, noise
