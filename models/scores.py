"""Scores of forecasts. Probabilities are ordered home, draw, away."""

import numpy as np

from pitchcast.models.outcomes import one_hot

_SMALLEST_PROBABILITY = 1e-15


def ranked_probability_score(probabilities: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The RPS of each row against what happened, or against other probabilities."""
    return ((probabilities - targets).cumsum(axis=1)[:, :2] ** 2).mean(axis=1)


def match_scores(
    probabilities: np.ndarray, labels: np.ndarray, truth: np.ndarray
) -> dict[str, np.ndarray]:
    """Each match's accuracy (0 or 1), ranked probability score, log loss and Brier score."""
    happened = one_hot(truth)
    given = (probabilities * happened).sum(axis=1)
    return {
        "accuracy": (labels == truth).astype(float),
        "rps": ranked_probability_score(probabilities, happened),
        "log_loss": -np.log(np.maximum(given, _SMALLEST_PROBABILITY)),
        "brier": ((probabilities - happened) ** 2).sum(axis=1),
    }


def signed_score(
    metric: str, probabilities: np.ndarray, labels: np.ndarray, truth: np.ndarray
) -> float:
    """The mean score, negated if it is a loss, so that higher is better as in scikit-learn."""
    mean = float(np.nanmean(match_scores(probabilities, labels, truth)[metric]))
    return mean if metric == "accuracy" else -mean
