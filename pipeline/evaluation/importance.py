"""Permutation importance on validation matches, for each classifier and for the ensemble."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from pitchcast.models.outcomes import one_hot
from pitchcast.models.scores import ranked_probability_score
from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.stacking.fitting import Fit, fit_and_predict, running
from pitchcast.pipeline.stacking.members import Member
from pitchcast.pipeline.stacking.meta import MetaSamples, sequence_rows
from pitchcast.pipeline.stacking.predictions import Predictions, merged_matrix
from pitchcast.pipeline.stacking.samples import FEWEST_ROWS, Matrix
from pitchcast.pipeline.stacking.splits import Split

_REPEATS = 3

_Shuffle = tuple[str, int]
"""What is shuffled, and which repeat it is."""


@dataclass(frozen=True)
class Importance:
    """How much RPS rises when something is shuffled among the matches of `seasons`."""

    features: pd.DataFrame
    """A row for each feature, and a column for each classifier and for `ensemble`."""
    members: pd.Series
    """For the ensemble, when one member's predictions are shuffled."""
    seasons: list[str]
    matches: int


def permutation_importance(
    split: Split, backtest: Backtest, seed: int, workers: Workers
) -> Importance | None:
    """On the last validation season, with models trained before it. None if there is none."""
    fold, merged = split.meta_trial_fold(), backtest.merged
    names = tuple(n for n, each in merged.items() if each.made[fold.fit | fold.asked].all())
    if fold.fit.sum() < FEWEST_ROWS or not fold.asked.any() or not names:
        return None
    end = slice(np.flatnonzero(fold.asked)[-1] + 1)
    rows, matrix = np.flatnonzero(fold.asked), split.data.matrix.take(end)
    blueprint, features = backtest.blueprint, split.data.feature_columns
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(len(rows)) for _ in range(_REPEATS)]
    fits = {name: fit for name, fit in backtest.validation_fits.items() if name in names}
    jobs = [
        partial(_predict_shuffled, blueprint.members[name], fit, matrix, rows, features, orders)
        for name, fit in fits.items()
    ]
    shuffled = dict(zip(fits, workers.map(jobs, "Shuffling features"), strict=True))

    meta_fit = backtest.metas.fit
    if meta_fit is None:
        sample = MetaSamples(split, merged, blueprint.options).sample(names, fold)
        job = partial(fit_and_predict, split.adapted(blueprint.meta), sample, keep=True)
        (meta_fit,) = workers.map([job], "Meta-learner for validation")
    inputs = _MetaInputs({name: merged[name].take(end) for name in names}, matrix, rows, orders)
    meta = blueprint.meta, meta_fit, blueprint.options.inputs
    shuffling = partial(_ensemble_shuffled, *meta, inputs, sequence_rows(fold), features, shuffled)
    ((base, by_feature, by_member),) = workers.map([shuffling], "Shuffling members")

    happened = one_hot(split.data.labels[rows])

    def score(predictions: Predictions) -> float:
        return ranked_probability_score(predictions.probabilities, happened).mean()

    def rises(usual: Predictions, changed: Mapping[_Shuffle, Predictions]) -> pd.Series:
        scores = pd.Series({key: score(each) for key, each in changed.items()})
        return scores.groupby(level=0, sort=False).mean() - score(usual)

    columns = {name: rises(merged[name].take(rows), own) for name, own in shuffled.items() if own}
    table = pd.DataFrame({"ensemble": rises(base, by_feature)} | columns, index=list(features))
    seasons = sorted(split.rows["period"].iloc[rows].unique())
    return Importance(table, rises(base, by_member), seasons, len(rows))


@dataclass(frozen=True)
class _MetaInputs:
    merged: Mapping[str, Predictions]
    features: Matrix
    rows: np.ndarray
    orders: list[np.ndarray]


def _shuffled(
    matrix: Matrix, rows: np.ndarray, columns: tuple[str, ...], order: np.ndarray
) -> Matrix:
    places = np.array([matrix.columns.index(name) for name in columns])

    def reordered(values: np.ndarray) -> np.ndarray:
        changed = values.copy()
        changed[np.ix_(rows, places)] = values[np.ix_(rows[order], places)]
        return changed

    # Half of a forecast on neutral ground comes from the mirror image.
    mirrored = None if matrix.mirrored is None else reordered(matrix.mirrored)
    return replace(matrix, values=reordered(matrix.values), mirrored=mirrored)


def _predict_shuffled(
    member: Member,
    fit: Fit,
    matrix: Matrix,
    rows: np.ndarray,
    features: Mapping[str, tuple[str, ...]],
    orders: list[np.ndarray],
) -> dict[_Shuffle, Predictions]:
    """A classifier's predictions with each of the features that it sees shuffled in turn."""
    with running(member):
        classifier = fit.classifier(member)
        return {
            (name, repeat): classifier.predict(_shuffled(matrix, rows, columns, order), rows)
            for name, columns in features.items()
            if set(columns) & set(classifier.preprocessor.columns)
            for repeat, order in enumerate(orders)
        }


def _ensemble_shuffled(
    meta: Member,
    fit: Fit,
    kind: str,
    inputs: _MetaInputs,
    start: slice,
    features: Mapping[str, tuple[str, ...]],
    shuffled: Mapping[str, Mapping[_Shuffle, Predictions]],
) -> tuple[Predictions, dict[_Shuffle, Predictions], dict[_Shuffle, Predictions]]:
    """The ensemble's predictions as they are, with each feature shuffled, and each member."""
    rows, everything = inputs.rows, np.ones(len(inputs.features.days), bool)

    def predict(changed: Mapping[str, Predictions], matrix: Matrix) -> Predictions:
        merged = dict(inputs.merged)
        for name, own in changed.items():
            merged[name] = Predictions.gathered(
                [(everything, merged[name]), (rows, own)], len(everything)
            )
        return classifier.predict(
            merged_matrix(merged, matrix, kind).take(start), rows - start.start
        )

    with running(meta):
        classifier = fit.classifier(meta)
        by_feature, by_member = {}, {}
        for repeat, order in enumerate(inputs.orders):
            for name, columns in features.items():
                key = name, repeat
                changed = {member: own[key] for member, own in shuffled.items() if key in own}
                by_feature[key] = predict(changed, _shuffled(inputs.features, rows, columns, order))
            for name, own in inputs.merged.items():
                by_member[name, repeat] = predict({name: own.take(rows[order])}, inputs.features)
        return predict({}, inputs.features), by_feature, by_member
