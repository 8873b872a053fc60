"""A meta-learner that multiplies its members' opinions."""

from typing import Annotated, Self

import numpy as np
from annotated_types import Ge
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

_LABELS = np.arange(3)

_FLOOR = 1e-4
"""No member may veto an outcome by giving it no chance."""

_SUM_PRECISION = 2500
"""Members are nearly calibrated, so the weights are expected to sum to 1, give or take 0.02."""


class OpinionPool(ClassifierMixin, BaseEstimator):
    """A log-linear pool: p(outcome) is in proportion to the product of p_m(outcome) ** w_m.

    X holds each member's probabilities of home, draw and away. Labels are 2 (home win), 1 (draw)
    and 0 (away win), and all three are forecast even if one has not yet occurred.

    List first the member that you trust most. A league has too few matches to tell good models
    apart, so freely fitted weights do worse than the best member alone. Here the first member
    starts with all the weight, and the others must earn theirs: the log likelihood has to favour
    one by `evidence` standard errors before it gets any, and `shrinkage` is the precision of a
    normal prior around the starting weights. No weight is negative.
    """

    def __init__(
        self,
        *,
        evidence: Annotated[float, Ge(0)] = 1,
        shrinkage: Annotated[float, Ge(0)] = 5,
    ) -> None:
        self.evidence = evidence
        self.shrinkage = shrinkage

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        probabilities, labels = validate_data(self, X, y)
        if not np.isin(labels, _LABELS).all():
            raise ValueError(f"OpinionPool's labels are 0, 1 and 2, not {np.unique(labels)}")
        opinions = _log_opinions(probabilities)
        happened = labels[:, None] == _LABELS
        scores = opinions[happened]
        tolls = self.evidence * np.sqrt(len(scores)) * (scores - scores[:, :1]).std(axis=0)
        start = np.eye(len(tolls))[0]
        precision = self.shrinkage * np.eye(len(tolls)) + _SUM_PRECISION

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            pooled = log_softmax(opinions @ weights, axis=1)
            pull = precision @ (weights - start)
            value = tolls @ weights + pull @ (weights - start) / 2 - pooled[happened].sum()
            return value, tolls + pull + np.tensordot(np.exp(pooled) - happened, opinions)

        # The default tolerance is relative to the whole loss, of which the weights move little.
        bounds, options = [(0, None)] * len(start), {"ftol": 1e-14}
        self.weights_ = minimize(loss, start, jac=True, bounds=bounds, options=options).x
        self.classes_ = _LABELS.copy()
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Columns follow `classes_`: away, draw, home."""
        check_is_fitted(self)
        return softmax(_log_opinions(validate_data(self, X, reset=False)) @ self.weights_, axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)


def _log_opinions(probabilities: np.ndarray) -> np.ndarray:
    """Shape (matches, labels, members)."""
    rows, columns = probabilities.shape
    if columns % 3:
        raise ValueError(f"OpinionPool needs three probabilities a member, not {columns} columns")
    blocks = np.log(np.maximum(probabilities, _FLOOR)).reshape(rows, -1, 3)
    return blocks[:, :, ::-1].transpose(0, 2, 1)
