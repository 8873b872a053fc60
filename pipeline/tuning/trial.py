"""Scoring one candidate on validation rows. These are the jobs of a search."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pitchcast.models.outcomes import likeliest
from pitchcast.models.scores import signed_score
from pitchcast.pipeline.execution import pickling
from pitchcast.pipeline.stacking.fitting import fit_and_predict, fit_classifier, home_first, running
from pitchcast.pipeline.stacking.members import Member
from pitchcast.pipeline.stacking.samples import Sample, Task

PATIENCE = 20
"""A network can be judged once its validation log loss has not fallen for this many epochs."""


@dataclass(frozen=True)
class Scoring:
    """The folds on which candidates are compared. All their predictions are scored together."""

    tasks: tuple[Task, ...]
    truth: np.ndarray
    """The labels of each task's asked rows in turn."""
    metric: str

    @property
    def samples(self) -> list[Sample]:
        return [task for task in self.tasks if isinstance(task, Sample)]

    def score(self, probabilities: np.ndarray, metric: str | None = None) -> float:
        labels = likeliest(probabilities)
        return signed_score(metric or self.metric, probabilities, labels, self.truth)


@dataclass(frozen=True)
class Trial:
    """A candidate's score at each size that it has reached, higher being better."""

    scores: list[float] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    """A network's validation log loss at each size, or NaN while it picks only one outcome."""
    networks: bytes | None = None
    """Each fold's network, pickled, to train on from."""


def trial(member: Member, scoring: Scoring) -> Trial:
    """Fit a candidate as it is, and score it."""
    if scoring.samples and scoring.metric == "accuracy" and member.can.needs_calibration:
        # Accuracy needs no probabilities, which spares an SVM its calibration.
        with running(member):
            picks = np.concatenate([_picks(member, sample) for sample in scoring.samples])
        return Trial([float(np.mean(picks == scoring.truth))])
    folds = [fit_and_predict(member, task).predictions for task in scoring.tasks]
    probabilities = np.vstack([fold.probabilities for fold in folds])
    labels = np.concatenate([fold.labels for fold in folds])
    return Trial([signed_score(scoring.metric, probabilities, labels, scoring.truth)])


def forest_trial(member: Member, scoring: Scoring, sizes: Sequence[int]) -> Trial:
    """Fit the largest forest, and score each of the rising `sizes` with its first trees."""
    with running(member):
        folds = []
        for sample in scoring.samples:
            forest = deepcopy(member.estimator).set_params(**{member.can.grows: sizes[-1]})
            X, y, asked = _arrays(member, sample)
            stages = forest.fit(X, y).staged_proba(asked, sizes)
            folds.append([home_first(member, forest, stage, len(asked)) for stage in stages])
    return Trial([scoring.score(np.vstack(stage)) for stage in zip(*folds, strict=True)])


def network_trial(
    member: Member, scoring: Scoring, sizes: Sequence[int], at_least: int, so_far: Trial
) -> Trial:
    """Train on through the first `at_least` of `sizes`, and then until it can be judged."""
    scores, losses = list(so_far.scores), list(so_far.losses)
    with running(member):
        folds = [_arrays(member, sample) for sample in scoring.samples]
        fresh = (deepcopy(member.estimator) for _ in folds)
        networks = pickling.loads(so_far.networks) if so_far.networks else list(fresh)
        for size in sizes[len(scores) :]:
            if len(scores) >= at_least and can_be_judged(sizes, losses):
                break
            probabilities = np.vstack(
                [
                    home_first(member, each, each.grow(X, y, size).predict_proba(asked), len(asked))
                    for each, (X, y, asked) in zip(networks, folds, strict=True)
                ]
            )
            scores.append(scoring.score(probabilities))
            picks_vary = np.ptp(likeliest(probabilities)) > 0
            losses.append(-scoring.score(probabilities, "log_loss") if picks_vary else np.nan)
        is_finished = len(scores) == len(sizes)
        return Trial(scores, losses, None if is_finished else pickling.dumps(networks))


def can_be_judged(epochs: Sequence[int], losses: Sequence[float]) -> bool:
    """Whether a network picks more than one outcome, and its loss has stopped falling.

    A network first learns how common each outcome is, and so picks the home side every time. Its
    accuracy then says nothing of what it will reach.
    """
    if not losses or np.isnan(losses[-1]):
        return False
    return epochs[len(losses) - 1] - epochs[int(np.nanargmin(losses))] >= PATIENCE


def _picks(member: Member, sample: Sample) -> np.ndarray:
    fitted = fit_classifier(member, sample, calibrate=False)
    return fitted.labels(fitted.inputs(sample.matrix, sample.asked_rows))


def _arrays(member: Member, sample: Sample) -> tuple[Any, np.ndarray, Any]:
    """The training inputs, their targets, and the inputs to predict."""
    window = member.can.window
    training, asked = (sample.inputs(rows, window) for rows in (sample.fit_rows, sample.asked_rows))
    return training, sample.targets, asked
