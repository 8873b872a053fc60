"""Fits one model on one task, and checks its predictions. These are the jobs that workers run."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pitchcast.models.boosters import quieten
from pitchcast.models.calibration import Calibrated
from pitchcast.models.early_stopping import asks_to_stop_early, stopping_early
from pitchcast.models.outcomes import PROBABILITIES, likeliest
from pitchcast.models.paired.walking import UnknownClubWarning
from pitchcast.models.threads import one_thread
from pitchcast.pipeline.execution import pickling
from pitchcast.pipeline.execution.device import on_device
from pitchcast.pipeline.stacking.members import Member
from pitchcast.pipeline.stacking.predictions import Predictions
from pitchcast.pipeline.stacking.samples import Matrix, Preprocessor, Sample, Task, Walk


@dataclass(frozen=True)
class FittedClassifier:
    """A trained classifier, with all that turns unscaled rows into its predictions."""

    member: Member
    estimator: Any
    preprocessor: Preprocessor
    takes_frames: bool

    def inputs(self, matrix: Matrix, rows: np.ndarray, *, mirrored: bool = False) -> Any:
        """The `X` that the estimator gets for these rows."""
        X = self.preprocessor.transform(matrix, rows, self.member.can.window, mirrored=mirrored)
        return pd.DataFrame(X, columns=self.preprocessor.columns) if self.takes_frames else X

    def predict(self, matrix: Matrix, rows: np.ndarray) -> Predictions:
        """On neutral ground, the mean of its forecasts with each side named first."""
        X = self.inputs(matrix, rows)
        probabilities, labels = self.probabilities(X), self.labels(X)
        if (neutral := matrix.neutral[rows]).any():
            swapped = self.probabilities(self.inputs(matrix, rows[neutral], mirrored=True))
            probabilities[neutral] = (probabilities[neutral] + swapped[:, ::-1]) / 2
            labels[neutral] = likeliest(probabilities[neutral])
        return Predictions(probabilities, labels)

    def probabilities(self, X: Any) -> np.ndarray:
        return home_first(self.member, self.estimator, self.estimator.predict_proba(X), len(X))

    def labels(self, X: Any) -> np.ndarray:
        if not hasattr(self.estimator, "predict"):
            return likeliest(self.probabilities(X))
        labels = np.ravel(self.estimator.predict(X))
        if len(labels) != len(X) or not np.isin(labels, [0, 1, 2]).all():
            raise self.member.error(
                f"predicted {len(labels)} labels, starting {labels[:3].tolist()}. Expected "
                f"{len(X)}, each 2 (home win), 1 (draw) or 0 (away win), never NaN."
            )
        return labels.astype(float)


@dataclass(frozen=True)
class Fit:
    """The result of one job."""

    predictions: Predictions
    device: str = "cpu"
    weights: np.ndarray | None = None
    """A pool's weight for each member."""
    pickled: bytes | None = None
    """The `FittedClassifier`. As bytes, so that reading a result imports none of its libraries."""

    def classifier(self, member: Member) -> FittedClassifier:
        return replace(pickling.loads(self.pickled or b""), member=member)


def fit_and_predict(member: Member, task: Task, *, keep: bool = False) -> Fit:
    """Fit a model and forecast what the task asks. With `keep`, return the classifier too."""
    with running(member) as device:
        if isinstance(task, Walk):
            with known_clubs():
                walk_forward = deepcopy(member.estimator).walk_forward
                found = walk_forward(task.history.copy(), task.fixtures.copy())
            return Fit(checked_forecasts(member, found, task.fixtures))
        fitted = fit_classifier(member, task)
        predictions = Predictions.gathered([], 0)
        if len(task.asked_rows):
            predictions = fitted.predict(task.matrix, task.asked_rows)
        weights = fitted.estimator.weights_ if member.can.pools_probabilities else None
        return Fit(predictions, device, weights, pickling.dumps(fitted) if keep else None)


def fit_classifier(member: Member, sample: Sample, *, calibrate: bool = True) -> FittedClassifier:
    """Train a copy of the member's estimator. Without `calibrate`, it may only give labels."""
    if not sample.preprocessor.columns:
        raise member.error("has no feature with a value in its training rows. Give it others.")

    def trained(*, takes_frames: bool) -> FittedClassifier:
        estimator = deepcopy(member.estimator)
        quieten(estimator)
        if asks_to_stop_early(estimator):
            estimator = stopping_early(estimator)
        if member.can.pools_probabilities:
            estimator.set_params(n_members=sample.preprocessor.unscaled // 3)
        if member.can.needs_calibration and calibrate:
            estimator = Calibrated(estimator)
        fitted = FittedClassifier(member, estimator, sample.preprocessor, takes_frames)
        estimator.fit(fitted.inputs(sample.matrix, sample.fit_rows), sample.targets)
        return fitted

    if member.can.window:
        return trained(takes_frames=False)
    try:
        fitted = trained(takes_frames=True)
        X = fitted.inputs(sample.matrix, sample.fit_rows[:5])
        for method in ("predict", "predict_proba"):
            if hasattr(fitted.estimator, method):
                getattr(fitted.estimator, method)(X)
    except (AttributeError, LookupError, TypeError, pd.errors.InvalidIndexError) as first:
        # It may be written for arrays, with `X[:, 0]` or `X.reshape`, so try again with one.
        try:
            return trained(takes_frames=False)
        except Exception:
            raise first from None
    return fitted


@contextmanager
def running(member: Member) -> Iterator[str]:
    """Run a model on its device and on one thread, and name it in any error."""
    placed = on_device(member.device) if member.can.role == "network" else nullcontext("cpu")
    with placed as device, member.errors_named(), one_thread():
        yield device


def known_clubs() -> warnings.catch_warnings:
    """Silence forecasters' warnings of unknown clubs: the names are checked, so those are new."""
    return warnings.catch_warnings(action="ignore", category=UnknownClubWarning)


def checked_forecasts(member: Member, found: Any, fixtures: pd.DataFrame) -> Predictions:
    """What a forecaster returned for `fixtures`, once it is known to be valid."""
    if not isinstance(found, pd.DataFrame) or not set(PROBABILITIES) <= set(found.columns):
        raise member.error("must return a DataFrame with p_home, p_draw and p_away.")
    if not found.index.equals(fixtures.index):
        if not found.index.sort_values().equals(fixtures.index.sort_values()):
            raise member.error("must return one row for each fixture, on the fixtures' index.")
        found = found.loc[fixtures.index]
    probabilities = np.column_stack([found[name].to_numpy(float) for name in PROBABILITIES])
    abstains = np.isnan(probabilities).all(axis=1) & member.can.may_abstain
    _check_probabilities(member, probabilities[~abstains])
    for name in found.columns.intersection(["home_expected_goals", "away_expected_goals"]):
        goals = found[name].to_numpy(float)
        if ((goals < 0) | np.isinf(goals)).any():
            raise member.error("returned expected goals that are negative or infinite.")
    return Predictions.of(probabilities, found.drop(columns=PROBABILITIES))


def home_first(member: Member, estimator: Any, given: Any, rows: int) -> np.ndarray:
    """scikit-learn's columns, which follow the rising labels, as home, draw, away."""
    classes = np.asarray(getattr(estimator, "classes_", [0, 1, 2]), dtype=int)
    if np.shape(given) != (rows, len(classes)):
        raise member.error(
            f"returned probabilities of shape {np.shape(given)}. Expected {(rows, len(classes))}: "
            "a row for each match, and a column for each label in `classes_`."
        )
    probabilities = np.zeros((rows, 3))
    probabilities[:, 2 - classes] = given
    _check_probabilities(member, probabilities)
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def _check_probabilities(member: Member, probabilities: np.ndarray) -> None:
    valid = (probabilities >= 0).all(axis=1) & (abs(probabilities.sum(axis=1) - 1) < 1e-3)
    if not valid.all():
        first = probabilities[~valid][0]
        found = "NaN" if np.isnan(first).any() else f"values such as {first.round(3).tolist()}"
        raise member.error(
            f"returned {found} for {(~valid).sum()} of {len(valid)} matches. "
            "Expected three probabilities that sum to 1."
        )
