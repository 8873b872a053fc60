"""Scores of each forecast, and intervals for their means.

Probabilities are ordered home, draw, away. Labels are 2 (home win), 1 (draw) and 0 (away win).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from pitchcast.models.outcomes import one_hot

_SMALLEST_PROBABILITY = 1e-15


def match_scores(
    probabilities: np.ndarray, labels: np.ndarray, truth: np.ndarray
) -> dict[str, np.ndarray]:
    """Each match's accuracy (0 or 1), ranked probability score, log loss and Brier score."""
    happened = one_hot(truth)
    errors = probabilities - happened
    given = (probabilities * happened).sum(axis=1)
    return {
        "accuracy": (labels == truth).astype(float),
        "rps": (errors.cumsum(axis=1)[:, :2] ** 2).mean(axis=1),
        "log_loss": -np.log(np.maximum(given, _SMALLEST_PROBABILITY)),
        "brier": (errors**2).sum(axis=1),
    }


def merit(metric: str, probabilities: np.ndarray, labels: np.ndarray, truth: np.ndarray) -> float:
    """The mean score, signed so that more is better."""
    mean = float(np.nanmean(match_scores(probabilities, labels, truth)[metric]))
    return mean if metric == "accuracy" else -mean


@dataclass(frozen=True)
class Estimate:
    """A mean over matches, with its 95% Student interval."""

    mean: float
    low: float
    high: float
    matches: int

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """Missing values are left out."""
        known = np.asarray(values, dtype=float)
        known = known[~np.isnan(known)]
        count = len(known)
        if count < 2:
            return cls(float(known[0]) if count else np.nan, np.nan, np.nan, count)
        mean = float(known.mean())
        reach = float(stdtrit(count - 1, 0.975) * known.std(ddof=1) / np.sqrt(count))
        return cls(mean, mean - reach, mean + reach, count)

    def columns(self, name: str) -> dict[str, float]:
        return {"matches": self.matches, name: self.mean, "low": self.low, "high": self.high}

    def text(self, spec: str = "+z.4f") -> str:
        return f"{self.mean:{spec}} (95% interval {self.low:{spec}} to {self.high:{spec}})"
