"""Choices and studies that are scored on validation seasons: searches, features, meta-learners."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from pitchcast.models.networks import CustomNetwork
from pitchcast.models.scores import signed_score
from pitchcast.pipeline.config.search import TuningSettings
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.stacking.fitting import Fit, fit_and_predict, running
from pitchcast.pipeline.stacking.meta import MetaSamples
from pitchcast.pipeline.stacking.predictions import Merged, Predictions
from pitchcast.pipeline.stacking.samples import FEWEST_ROWS, Sample, Task
from pitchcast.pipeline.stacking.splits import Fold, Split
from pitchcast.pipeline.tuning.learner import Learner
from pitchcast.pipeline.tuning.lineup import Lineup
from pitchcast.pipeline.tuning.search import Tuned, search
from pitchcast.pipeline.tuning.trial import Scoring, trial


@dataclass(frozen=True)
class MetaComparison:
    """The candidates, and their predictions for the end of validation, by name and seed."""

    tuned: dict[str, Tuned]
    chosen: str
    predictions: dict[tuple[str, int], Predictions] = field(default_factory=dict)
    fit: Fit | None = None
    """The chosen one for the first seed, as it was trained for those predictions."""


@dataclass(frozen=True)
class FeatureStudy:
    """Validation scores without each feature: a `removed` column, and one for each model."""

    scores: pd.DataFrame
    matches: int


def validation_fold(split: Split, years: Sequence[int]) -> Fold:
    """Fit on the training seasons, and score on these."""
    fold = split.fold(split.among("train"), split.in_years(years) & split.played)
    if fold.fit.sum() < FEWEST_ROWS or not fold.asked.any():
        raise SettingError(
            "split.test",
            f"comparing settings needs a validation season before {split.seasons('test')[0]}, and "
            f"{FEWEST_ROWS} training matches before that. Start split.test later, add earlier "
            "seasons, or remove the search.",
        )
    return fold


def tune_members(
    split: Split, members: Mapping[str, Learner], rules: TuningSettings, seed: int, workers: Workers
) -> dict[str, Tuned]:
    searched = {name: learner for name, learner in members.items() if learner.grid}
    if not searched:
        return {name: Tuned(learner) for name, learner in members.items()}
    years = split.years["validation"]
    folds = [validation_fold(split, years[:1] if rules.scored_on == "first_season" else years)]
    for learner in members.values():
        _check_keras_model(split, learner, folds[0])
    if rules.scored_on == "walk_forward":
        folds = _walk_forward(split, split.among("train", "validation"), years)
    scorings = {
        name: _scoring(split, folds, partial(split.task, each.example().member()), rules.metric)
        for name, each in searched.items()
    }
    return search(members, scorings, rules, seed, workers, "Tuning base learners")


def _check_keras_model(split: Split, learner: Learner, fold: Fold) -> None:
    """Build a user's network now, so that a wrong input shape does not wait for the searches."""
    if isinstance(network := learner.example().estimator(), CustomNetwork):
        member = learner.example().member()
        sample = split.sample(split.matrix_for(member), fold)
        with running(member):
            network.initial_model(sample.inputs(sample.fit_rows[:1], network.window).shape[1:])


def _walk_forward(split: Split, rows: np.ndarray, years: Sequence[int]) -> list[Fold]:
    """A fold for each season that has enough of `rows` before it to train on."""
    folds = (split.fold(rows, split.in_years([year]) & split.played) for year in years)
    return [fold for fold in folds if fold.fit.sum() >= FEWEST_ROWS and fold.asked.any()]


def _scoring(
    split: Split, folds: Sequence[Fold], task: Callable[[Fold], Task], metric: str
) -> Scoring:
    truth = np.concatenate([split.data.labels[fold.asked] for fold in folds])
    return Scoring(tuple(map(task, folds)), truth, metric)


def study_features(
    split: Split, learners: Mapping[str, Learner], metric: str, seed: int, workers: Workers
) -> FeatureStudy | None:
    """Score each classifier without each feature in turn. None if there is nothing to compare."""
    features = split.data.feature_columns
    if not learners or len(features) < 2:
        return None
    fold = validation_fold(split, split.years["validation"])
    truth, jobs = split.data.labels[fold.asked], {}
    for name, learner in learners.items():
        member = learner.with_params({}).member(seed)
        for feature, columns in {"nothing": (), **features}.items():
            sample = split.sample(split.matrix_for(member, without=columns), fold)
            if sample.preprocessor.columns:
                jobs[feature, name] = partial(trial, member, Scoring((sample,), truth, metric))
    trials = workers.map(list(jobs.values()), "Removing each feature")
    scores = pd.Series({key: abs(each.scores[0]) for key, each in zip(jobs, trials, strict=True)})
    table = scores.unstack().reindex(index=["nothing", *features], columns=list(learners))
    return FeatureStudy(table.reset_index(names="removed"), len(truth))


def compare_meta_learners(
    split: Split,
    lineup: Lineup,
    merged: Mapping[int, Merged],
    rules: TuningSettings,
    workers: Workers,
) -> MetaComparison:
    """Tune the candidates and score them, all within validation. `merged` is by seed."""
    candidates, seed = lineup.candidates, min(merged)
    if len(candidates) == 1 and not any(learner.grid for learner in candidates.values()):
        ((name, learner),) = candidates.items()
        return MetaComparison({name: Tuned(learner)}, name)
    fold = split.meta_trial_fold()
    names = tuple(n for n, each in merged[seed].items() if each.made[fold.fit | fold.asked].all())
    if fold.fit.sum() < FEWEST_ROWS or not names or not fold.asked.any():
        raise SettingError(
            "split.validation",
            f"comparing meta-learners needs about {2 * FEWEST_ROWS} validation matches. "
            "Give it more seasons, or use one meta-learner with no search.",
        )

    def sample(learner: Learner, own: Merged, fold: Fold = fold) -> Sample:
        target = lineup.options.target if learner.can.takes_soft_targets else "results"
        return MetaSamples(split, own, replace(lineup.options, target=target)).sample(names, fold)

    truth = split.data.labels[fold.asked]
    folds, years = [fold], split.years["validation"]
    if rules.scored_on == "walk_forward" and len(years) > 1:
        folds = _walk_forward(split, split.among("validation"), years)
    scorings = {
        name: _scoring(split, folds, partial(sample, learner, merged[seed]), rules.metric)
        for name, learner in candidates.items()
        if learner.grid
    }
    tuned = search(candidates, scorings, rules, seed, workers, "Tuning meta-learners")
    jobs = {
        (name, seed): partial(
            fit_and_predict,
            split.adapted(each.learner.member(seed)),
            sample(each.learner, own),
            keep=seed == min(merged),
        )
        for name, each in tuned.items()
        for seed, own in merged.items()
    }
    fits = dict(zip(jobs, workers.map(list(jobs.values()), "Meta-learners"), strict=True))
    found = {key: fit.predictions for key, fit in fits.items()}

    def total_score(name: str) -> float:
        own = (found[name, seed] for seed in merged)
        return sum(signed_score(rules.metric, p.probabilities, p.labels, truth) for p in own)

    rows = len(split.played)
    spread = {key: Predictions.gathered([(fold.asked, each)], rows) for key, each in found.items()}
    chosen = lineup.meta or max(tuned, key=total_score)
    return MetaComparison(tuned, chosen, spread, fits[chosen, seed])
