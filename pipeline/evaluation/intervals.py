"""Intervals for mean scores, over matches and over seeds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

_ROUNDING = 5e-7
"""Two fits of one model differ by less than this, and may do so consistently."""


@dataclass(frozen=True)
class Estimate:
    """A mean over matches, with its standard error. That is NaN if it cannot be known."""

    mean: float
    matches: int
    standard_error: float = np.nan
    degrees_of_freedom: float = np.nan

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """From one value for each match, as in Student's test. Missing values are left out."""
        column = np.asarray(values, dtype=float).reshape(-1, 1)
        return cls.difference(column, np.zeros_like(column))

    @classmethod
    def difference(cls, scores: ArrayLike, rival_scores: ArrayLike) -> Self:
        """The mean of `scores` minus `rival_scores`, each of shape (matches, seeds).

        Matches and seeds are crossed random effects. The variance of the mean is that between
        matches, plus what the seeds add beyond the noise that the matches already show. Degrees of
        freedom follow Satterthwaite (1946). With equally many seeds, they are paired in order.
        """
        ours, theirs = (np.asarray(each, dtype=float) for each in (scores, rival_scores))
        shared = ~(np.isnan(ours).any(axis=1) | np.isnan(theirs).any(axis=1))
        ours, theirs, count = ours[shared], theirs[shared], int(shared.sum())
        by_match = ours.mean(axis=1) - theirs.mean(axis=1)
        if count < 2:
            return cls(float(by_match[0]) if count else np.nan, count)
        between_matches = by_match.var(ddof=1) / count
        tables = [ours - theirs] if ours.shape == theirs.shape else [ours, theirs]
        parts = [_seed_variances(table) for table in tables if table.shape[1] > 1]
        between_seeds, noise = (sum(part[place] for part in parts) for place in (0, 1))
        variance = between_matches + max(between_seeds - noise, 0)
        # Few seeds can hide a large effect by chance, so they never count for less than the noise.
        doubt = sum(max(seeds, own) ** 2 / freedom for seeds, own, freedom in parts)
        spread = between_matches**2 / (count - 1) + doubt
        least = min([count - 1, *(freedom for *_, freedom in parts)])
        freedom = max(variance**2 / spread, least) if spread else count - 1
        return cls(float(by_match.mean()), count, float(np.sqrt(variance)), float(freedom))

    @property
    def low(self) -> float:
        """The lower end of the 95% interval."""
        return self.mean - self._margin

    @property
    def high(self) -> float:
        return self.mean + self._margin

    @property
    def p_value(self) -> float:
        """Two-sided, against a true mean of zero."""
        if not np.isnan(self.standard_error) and abs(self.mean) < _ROUNDING:
            return 1.0
        with np.errstate(divide="ignore"):
            size = np.abs(self.mean) / self.standard_error
        return float(2 * stdtr(self.degrees_of_freedom, -size))

    @property
    def sign(self) -> int:
        """1 or -1 if the interval is clear of zero, else 0."""
        return int(self.low > _ROUNDING) - int(self.high < -_ROUNDING)

    @property
    def _margin(self) -> float:
        return float(stdtrit(self.degrees_of_freedom, 0.975) * self.standard_error)

    def without_interval(self) -> "Estimate":
        return Estimate(self.mean, self.matches)

    def columns(self, name: str) -> dict[str, float]:
        return {"matches": self.matches, name: self.mean, "low": self.low, "high": self.high}

    def text(self, spec: str = "+z.4f") -> str:
        if np.isnan(self.standard_error):
            return f"{self.mean:{spec}}"
        return f"{self.mean:{spec}} (95% interval {self.low:{spec}} to {self.high:{spec}})"


def _seed_variances(table: np.ndarray) -> tuple[float, float, int]:
    """Of the table's mean: the variance that its seeds show, the part that noise explains, and
    the degrees of freedom of the first."""
    matches, seeds = table.shape
    by_seed = table.mean(axis=0)
    residuals = table - by_seed - table.mean(axis=1, keepdims=True) + table.mean()
    noise = (residuals**2).sum() / ((matches - 1) * (seeds - 1))
    return by_seed.var(ddof=1) / seeds, noise / (matches * seeds), seeds - 1
