"""A meta-learner that multiplies its members' opinions."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

_FLOOR = 1e-4
"""No member may veto an outcome by giving it no chance."""


class OpinionPool(ClassifierMixin, BaseEstimator):
    """A log-linear pool: p(outcome) is proportional to the product of p_m(outcome) ** w_m."""

    def __init__(self, *, shrinkage: float = 2.0) -> None:
        self.shrinkage = shrinkage

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y)
        opinions = _log_opinions(X)
        happened = np.eye(3)[y.astype(int)]
        members = opinions.shape[2]

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            pooled = log_softmax(opinions @ weights, axis=1)
            excess = weights - 1 / members
            value = self.shrinkage * excess @ excess / 2 - (happened * pooled).sum()
            slope = np.tensordot(np.exp(pooled) - happened, opinions) + self.shrinkage * excess
            return value, slope

        start = np.full(members, 1 / members)
        self.weights_ = minimize(loss, start, jac=True, bounds=[(0, None)] * members).x
        self.classes_ = np.arange(3)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return softmax(_log_opinions(validate_data(self, X, reset=False)) @ self.weights_, axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)


def _log_opinions(X: np.ndarray) -> np.ndarray:
    """Shape (matches, labels, members)."""
    if X.shape[1] % 3:
        raise ValueError(
            f"OpinionPool needs three probabilities a member, not {X.shape[1]} columns"
        )
    return np.log(np.maximum(X, _FLOOR)).reshape(len(X), -1, 3)[:, :, ::-1].transpose(0, 2, 1)
