"""Early stopping on the latest training rows, for boosted trees and networks."""

import inspect
from copy import deepcopy
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Gt, Lt
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, validate_data

from pitchcast.models.networks import Network

_PATIENCE = 20
# XGBoost's name, which the others accept too, then LightGBM's and CatBoost's own.
_PATIENCE_NAMES = ("early_stopping_rounds", "early_stopping_round", "od_wait")


class EarlyStopping(ClassifierMixin, BaseEstimator):
    """Fits a classifier on the earlier rows, and stops it by its loss on the latest ones.

    Rows must be in order of play. Boosted trees stop after 20 rounds without a better loss, unless
    they set a number of their own.

    Args:
        estimator: A `Network`, `HistGradientBoostingClassifier`, or a classifier of XGBoost,
            LightGBM or CatBoost. Any other must take `X_val` and `y_val` in `fit`.
        validation_fraction: The share of the rows, taken from the end, that is held out.

    Attributes:
        estimator_: The fitted classifier.
    """

    def __init__(
        self, estimator: Any, *, validation_fraction: Annotated[float, Gt(0), Lt(1)] = 0.2
    ) -> None:
        self.estimator = estimator
        self.validation_fraction = validation_fraction

    @property
    def window(self) -> int | None:
        return getattr(self.estimator, "window", None)

    def fit(self, X: Any, y: Any) -> Self:
        cut = int(len(X) * (1 - self.validation_fraction))
        if not 0 < cut < len(X):
            raise ValueError(
                f"holding out {self.validation_fraction} of {len(X)} rows leaves one part empty"
            )
        if np.ndim(X) == 2:
            validate_data(self, X, skip_check_array=True)
        targets, self.estimator_ = np.asarray(y), deepcopy(self.estimator)
        options = _stop_on(self.estimator_, X[cut:], targets[cut:])
        self.estimator_.fit(X[:cut], targets[:cut], **options)
        self.classes_ = self.estimator_.classes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return np.ravel(self.estimator_.predict(X))


def stopping_early(estimator: Any, **options: Any) -> Any:
    """The estimator inside `EarlyStopping`, or a pipeline with its last step inside one."""
    if not isinstance(estimator, Pipeline):
        return EarlyStopping(estimator, **options)
    name, last = estimator.steps[-1]
    return Pipeline([*estimator.steps[:-1], (name, stopping_early(last, **options))])


def can_stop_early(estimator: Any) -> bool:
    """Whether its `fit` takes validation rows in a way that `EarlyStopping` knows."""
    estimator = _last_step(estimator)
    return isinstance(estimator, Network) or bool({"X_val", "eval_set"} & _fit_options(estimator))


def asks_to_stop_early(estimator: Any) -> bool:
    """Whether it is a booster that was given a patience, which needs validation rows."""
    estimator = _last_step(estimator)
    if not (hasattr(estimator, "get_params") and "eval_set" in _fit_options(estimator)):
        return False
    return any(estimator.get_params().get(name) for name in _PATIENCE_NAMES)


def _last_step(estimator: Any) -> Any:
    return _last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def _fit_options(estimator: Any) -> set[str]:
    return set(inspect.signature(estimator.fit).parameters)


def _stop_on(estimator: Any, X: Any, y: np.ndarray) -> dict[str, Any]:
    """Turn the estimator's early stopping on, and return the arguments that `fit` needs for it."""
    if isinstance(estimator, Pipeline):
        raise TypeError("EarlyStopping must wrap a pipeline's last step, not the pipeline")
    if not can_stop_early(estimator):
        raise TypeError(f"{type(estimator).__name__}.fit takes no validation rows to stop on")
    if isinstance(estimator, Network):
        return {"validation": (X, y, None)}
    options = _fit_options(estimator)
    if "X_val" in options:
        if hasattr(estimator, "early_stopping"):
            estimator.early_stopping = True
        return {"X_val": X, "y_val": y}
    if not asks_to_stop_early(estimator):
        estimator.set_params(early_stopping_rounds=_PATIENCE)
    if "eval_X" in options:
        return {"eval_X": X, "eval_y": y}
    # Only XGBoost logs each round whatever its settings say.
    return {"eval_set": [(X, y)]} | ({"verbose": False} if "xgb_model" in options else {})
