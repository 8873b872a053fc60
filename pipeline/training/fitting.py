"""Fits one model on one problem, and checks its answer. These are the jobs that workers run."""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from pitchcast.models.calibration import Calibrated
from pitchcast.models.outcomes import PROBABILITIES, likeliest
from pitchcast.models.paired.walking import UnknownClubWarning
from pitchcast.models.threads import one_thread
from pitchcast.pipeline.evaluation.scores import merit
from pitchcast.pipeline.execution.device import on_device
from pitchcast.pipeline.training.catalogue import build
from pitchcast.pipeline.training.learner import Learner
from pitchcast.pipeline.training.problems import Problem, Sample, Walk


@dataclass(frozen=True)
class Answer:
    """A model's forecasts. Where it abstains, both probabilities and label are NaN."""

    probabilities: np.ndarray
    """Home, draw, away."""
    labels: np.ndarray
    """Its own choices: 2 home win, 1 draw, 0 away win."""
    details: pd.DataFrame | None = None
    """A forecaster's further columns."""
    fitted: bytes | None = None
    """The classifier, pickled, so that reading an answer imports none of its libraries."""
    device: str = "cpu"


@dataclass(frozen=True)
class Trial:
    """A candidate's merit at each size, and the pickled network, to train on from."""

    merits: list[float]
    state: bytes | None = None


def answer(learner: Learner, seed: int, problem: Problem, *, keep: bool = False) -> Answer:
    """Fit a model and forecast what the problem asks. With `keep`, return the classifier too."""
    with _running(learner) as device:
        estimator = build(learner, seed)
        if isinstance(problem, Walk):
            return _walked(learner, estimator, problem)
        window = getattr(estimator, "window", None)
        if not hasattr(estimator, "predict_proba"):
            estimator = Calibrated(estimator)
        estimator.fit(problem.inputs(problem.fit_rows, window), problem.fit_labels)
        fitted = cloudpickle.dumps((estimator, window)) if keep else None
        found = _classified(learner, estimator, problem.inputs(problem.asked_rows, window))
        return replace(found, fitted=fitted, device=device)


def answer_again(learner: Learner, fitted: bytes, sample: Sample) -> Answer:
    """The forecasts of a classifier that `answer` kept."""
    with _running(learner):
        estimator, window = pickle.loads(fitted)
        return _classified(learner, estimator, sample.inputs(sample.asked_rows, window))


def trial(
    learner: Learner,
    seed: int,
    problem: Problem,
    truth: np.ndarray,
    metric: str,
    sizes: Sequence[int] = (),
    state: bytes | None = None,
) -> Trial:
    """Score a candidate. One that grows, by epochs or trees, is scored at each of `sizes`."""
    with _running(learner):
        estimator = pickle.loads(state) if state else build(learner, seed)
        if isinstance(problem, Walk) or not (sizes or metric == "accuracy"):
            found = answer(learner, seed, problem)
            return Trial([merit(metric, found.probabilities, found.labels, truth)])
        window = getattr(estimator, "window", None)
        taught = problem.inputs(problem.fit_rows, window), problem.fit_labels
        asked = problem.inputs(problem.asked_rows, window)
        if not sizes:
            # Accuracy needs no probabilities, which spares an SVM its calibration.
            estimator.fit(*taught)
            return Trial([float(np.mean(_labels(learner, estimator, asked) == truth))])
        if learner.role == "network":
            stages = [estimator.grow(*taught, size).predict_proba(asked) for size in sizes]
        else:
            estimator.set_params(**{estimator.grows: sizes[-1]}).fit(*taught)
            stages = estimator.staged_proba(asked, sizes)
        ordered = (_home_first(learner, estimator, stage, len(asked)) for stage in stages)
        merits = [merit(metric, each, likeliest(each), truth) for each in ordered]
        return Trial(merits, cloudpickle.dumps(estimator) if learner.role == "network" else None)


@contextmanager
def _running(learner: Learner) -> Iterator[str]:
    placed = on_device(learner.device) if learner.role == "network" else nullcontext("cpu")
    with placed as device, learner.blamed(), one_thread():
        yield device


def _walked(learner: Learner, forecaster: Any, walk: Walk) -> Answer:
    # The match table's clubs have been checked, so an unknown one is just promoted.
    with warnings.catch_warnings(action="ignore", category=UnknownClubWarning):
        found = forecaster.walk_forward(walk.history.copy(), walk.fixtures.copy())
    if not isinstance(found, pd.DataFrame) or not set(PROBABILITIES) <= set(found.columns):
        raise learner.fault("must return a DataFrame with p_home, p_draw and p_away.")
    if not found.index.sort_values().equals(walk.fixtures.index.sort_values()):
        raise learner.fault("must return one row for each fixture, on the fixtures' index.")
    found = found.loc[walk.fixtures.index]
    probabilities = found[PROBABILITIES].to_numpy(float)
    abstains = np.isnan(probabilities).all(axis=1) & learner.may_abstain
    _check_probabilities(learner, probabilities[~abstains])
    goals = found.filter(["home_expected_goals", "away_expected_goals"]).to_numpy(float)
    if ((goals < 0) | np.isinf(goals)).any():
        raise learner.fault("returned expected goals that are negative or infinite.")
    return Answer(probabilities, likeliest(probabilities), found.drop(columns=PROBABILITIES))


def _classified(learner: Learner, estimator: Any, inputs: np.ndarray) -> Answer:
    probabilities = _home_first(learner, estimator, estimator.predict_proba(inputs), len(inputs))
    return Answer(probabilities, _labels(learner, estimator, inputs))


def _labels(learner: Learner, estimator: Any, inputs: np.ndarray) -> np.ndarray:
    if not hasattr(estimator, "predict"):
        given = estimator.predict_proba(inputs)
        return likeliest(_home_first(learner, estimator, given, len(inputs)))
    labels = np.ravel(estimator.predict(inputs))
    if len(labels) != len(inputs) or not np.isin(labels, [0, 1, 2]).all():
        raise learner.fault(
            f"predicted {len(labels)} labels, starting {labels[:3].tolist()}. Expected "
            f"{len(inputs)}, each 2 (home win), 1 (draw) or 0 (away win), never NaN."
        )
    return labels.astype(float)


def _home_first(learner: Learner, estimator: Any, given: Any, rows: int) -> np.ndarray:
    """scikit-learn's columns, which follow the rising labels, as home, draw, away."""
    classes = np.asarray(getattr(estimator, "classes_", [0, 1, 2]), dtype=int)
    if np.shape(given) != (rows, len(classes)):
        raise learner.fault(
            f"returned probabilities of shape {np.shape(given)}. Expected {(rows, len(classes))}: "
            "a row for each match, and a column for each label in `classes_`."
        )
    probabilities = np.zeros((rows, 3))
    probabilities[:, 2 - classes] = given
    _check_probabilities(learner, probabilities)
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def _check_probabilities(learner: Learner, probabilities: np.ndarray) -> None:
    valid = (probabilities >= 0).all(axis=1) & (abs(probabilities.sum(axis=1) - 1) < 1e-3)
    if not valid.all():
        first = probabilities[~valid][0]
        found = "NaN" if np.isnan(first).any() else f"values such as {first.round(3).tolist()}"
        raise learner.fault(
            f"returned {found} for {(~valid).sum()} of {len(valid)} matches. "
            "Expected three probabilities that sum to 1."
        )
