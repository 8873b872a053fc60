"""Scoring one candidate on validation rows. These are the jobs of a search."""

import pickle
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import cloudpickle
import numpy as np

from pitchcast.models.outcomes import likeliest
from pitchcast.models.scores import signed_score
from pitchcast.pipeline.stacking.fitting import fit_and_predict, fit_classifier, home_first, running
from pitchcast.pipeline.stacking.members import Member
from pitchcast.pipeline.stacking.samples import Task, Walk


@dataclass(frozen=True)
class Trial:
    """A candidate's score at each size, higher being better, and the network to train on from."""

    scores: list[float]
    state: bytes | None = None


def trial(
    member: Member,
    task: Task,
    truth: np.ndarray,
    metric: str,
    sizes: Sequence[int] = (),
    state: bytes | None = None,
) -> Trial:
    """Score a candidate. One that grows, by epochs or trees, is scored at each of `sizes`."""
    if isinstance(task, Walk) or not (sizes or metric == "accuracy"):
        found = fit_and_predict(member, task).predictions
        return Trial([signed_score(metric, found.probabilities, found.labels, truth)])
    with running(member):
        if not sizes:
            # Accuracy needs no probabilities, which spares an SVM its calibration.
            fitted = fit_classifier(member, task, calibrate=False)
            labels = fitted.labels(fitted.inputs(task.matrix, task.asked_rows))
            return Trial([float(np.mean(labels == truth))])
        can, estimator = member.can, pickle.loads(state) if state else deepcopy(member.estimator)
        training = task.inputs(task.fit_rows, can.window), task.targets
        asked = task.inputs(task.asked_rows, can.window)
        if can.role == "network":
            stages = [estimator.grow(*training, size).predict_proba(asked) for size in sizes]
        else:
            estimator.set_params(**{can.grows: sizes[-1]}).fit(*training)
            stages = estimator.staged_proba(asked, sizes)
        ordered = (home_first(member, estimator, stage, len(asked)) for stage in stages)
        scores = [signed_score(metric, each, likeliest(each), truth) for each in ordered]
        return Trial(scores, cloudpickle.dumps(estimator) if can.role == "network" else None)
