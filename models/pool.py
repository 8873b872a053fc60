"""A meta-learner that multiplies its members' probabilities."""

from typing import Annotated, Self

import numpy as np
from annotated_types import Ge, Gt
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

# How a passthrough feature can move away, draw and home: towards a side, or towards the draw.
_CONTRASTS = np.array([[-0.5, 0.0], [0.0, 1.0], [0.5, 0.0]])


class OpinionPool(ClassifierMixin, BaseEstimator):
    """A log-linear pool: p(outcome) is in proportion to the product of p_m(outcome) ** w_m.

    List first the member that you trust most. A league has too few matches to tell good models
    apart, so freely fitted weights do worse than the best member alone. Here the first member
    starts with all the weight, and the others must earn theirs. No weight is negative.

    `X` has three columns for each member, in the order of `classes_`: away, draw, home. Any
    columns after those are passthrough features, which add a linear correction that starts at
    zero. `y` holds labels (0 away win, 1 draw, 2 home win), or (n, 3) probabilities in that order.

    Args:
        evidence: Standard errors by which the likelihood must favour a member to give it weight.
        shrinkage: The precision of a normal prior around the starting weights.
        feature_shrinkage: The precision of a normal prior around a correction of zero.
        n_members: How many members `X` holds. By default, all its columns are members'.

    Attributes:
        weights_: Each member's weight.
        coef_: For each passthrough feature, its pull towards the home side and towards the draw.
    """

    def __init__(
        self,
        *,
        evidence: Annotated[float, Ge(0)] = 1,
        shrinkage: Annotated[float, Ge(0)] = 5,
        feature_shrinkage: Annotated[float, Gt(0)] = 400,
        n_members: Annotated[int, Gt(0)] | None = None,
    ) -> None:
        self.evidence = evidence
        self.shrinkage = shrinkage
        self.feature_shrinkage = feature_shrinkage
        self.n_members = n_members

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs = validate_data(self, X)
        terms, targets = self._terms(inputs), soft_targets(y)
        members = self.n_members or inputs.shape[1] // 3
        features = terms.shape[2] - members
        log_scores = np.einsum("rl,rlm->rm", targets, terms[:, :, :members])
        errors = np.sqrt(len(targets)) * (log_scores - log_scores[:, :1]).std(axis=0)
        penalties = np.pad(self.evidence * errors, (0, features))
        start = np.eye(members + features)[0]
        precision = np.diag([self.shrinkage] * members + [self.feature_shrinkage] * features)
        precision[:members, :members] += _SUM_PRECISION

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            pooled = log_softmax(terms @ weights, axis=1)
            pull = precision @ (weights - start)
            value = penalties @ weights + pull @ (weights - start) / 2 - (pooled * targets).sum()
            return value, penalties + pull + np.tensordot(np.exp(pooled) - targets, terms)

        bounds = [(0, None)] * members + [(None, None)] * features
        # The default tolerance is relative to the whole loss, of which the weights move little.
        found = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-14}).x
        self.weights_, self.coef_ = found[:members], found[members:].reshape(-1, 2)
        self.classes_ = _LABELS.copy()
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Columns follow `classes_`: away, draw, home."""
        check_is_fitted(self)
        terms = self._terms(validate_data(self, X, reset=False))
        return softmax(terms @ np.append(self.weights_, self.coef_), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _terms(self, inputs: np.ndarray) -> np.ndarray:
        """What each weight adds to the logits, with shape (matches, labels, weights)."""
        rows, columns = inputs.shape
        width = 3 * self.n_members if self.n_members else columns
        probabilities, features = inputs[:, :width], inputs[:, width:]
        if width % 3 or width > columns or not (abs(probabilities - 0.5) <= 0.5 + 1e-6).all():
            raise ValueError("OpinionPool needs three probabilities from each member")
        logs = np.log(np.maximum(probabilities, _FLOOR)).reshape(rows, -1, 3).transpose(0, 2, 1)
        pulls = np.einsum("rf,lc->rlfc", features, _CONTRASTS).reshape(rows, 3, -1)
        return np.concatenate([logs, pulls], axis=2)


def soft_targets(y: ArrayLike) -> np.ndarray:
    """Labels or probabilities, as (n, 3) probabilities of away, draw and home."""
    given = np.asarray(y)
    if given.ndim == 2 and given.shape[1] == 3:
        return given.astype(float)
    if not np.isin(given, _LABELS).all():
        raise ValueError(f"labels must be 0, 1 or 2, but found {np.unique(given)}")
    return np.equal.outer(given.ravel(), _LABELS).astype(float)
