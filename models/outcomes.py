"""Results as labels, letters and league points.

Labels are 2 (home win), 1 (draw) and 0 (away win). Named probabilities are always ordered home,
draw, away. A classifier's `predict_proba` follows its `classes_`, as in scikit-learn.
"""

import numpy as np
from numpy.typing import ArrayLike

PROBABILITIES = ["p_home", "p_draw", "p_away"]
OUTCOMES = {2: "H", 1: "D", 0: "A"}
"""Each label's letter, in the order of `PROBABILITIES`."""

_POINTS_BY_LABEL = np.array([0, 1, 3])


def result_labels(home_goals: ArrayLike, away_goals: ArrayLike) -> np.ndarray:
    """The label of each score as a float, which is NaN for a match without a result."""
    return np.sign(np.asarray(home_goals, float) - np.asarray(away_goals, float)) + 1


def league_points(margins: ArrayLike) -> np.ndarray:
    """The points that a side earns for each margin of goals: 3, 1 or 0."""
    return _POINTS_BY_LABEL[np.sign(margins).astype(np.int8) + 1]


def likeliest(probabilities: np.ndarray) -> np.ndarray:
    """The label of the largest of home, draw and away, or NaN where there is no forecast."""
    # Ties go to the lowest label, as in scikit-learn.
    labels = probabilities[:, ::-1].argmax(axis=1)
    return np.where(np.isnan(probabilities).any(axis=1), np.nan, labels)


def one_hot(labels: ArrayLike) -> np.ndarray:
    """Probabilities of home, draw and away that put everything on each label."""
    return np.equal.outer(labels, list(OUTCOMES)).astype(float)
