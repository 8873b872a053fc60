"""Probabilities for a classifier that has none."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.utils.validation import validate_data


class Calibrated(ClassifierMixin, BaseEstimator):
    """Platt scaling of out-of-fold scores. `predict` stays the classifier's own choice."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.calibrated_ = CalibratedClassifierCV(_Scored(self.estimator), cv=3, ensemble=False)
        self.classes_ = self.calibrated_.fit(X, y).classes_
        validate_data(self, X, skip_check_array=True)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.calibrated_.predict_proba(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.calibrated_.calibrated_classifiers_[0].estimator.predict(X)


class _Scored(ClassifierMixin, BaseEstimator):
    """Any classifier, with its vote as the score if it has no decision function."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def __sklearn_clone__(self) -> "_Scored":
        # A user's classifier need not have `get_params`.
        return _Scored(self.estimator)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.fitted_ = deepcopy(self.estimator)
        self.fitted_.fit(X, y)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.fitted_.predict(X)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        if hasattr(self.fitted_, "decision_function"):
            return self.fitted_.decision_function(X)
        votes = np.equal.outer(self.predict(X), self.classes_).astype(float)
        return votes[:, 1] if len(self.classes_) == 2 else votes
