"""Fitting the meta-learner on the members' earlier predictions."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pitchcast.pipeline.stacking.fitting import Fit, fit_and_predict
from pitchcast.pipeline.stacking.members import JobMap, Member, MetaOptions
from pitchcast.pipeline.stacking.predictions import (
    Merged,
    Predictions,
    all_made,
    combine,
    member_columns,
    merged_matrix,
)
from pitchcast.pipeline.stacking.samples import FEWEST_ROWS, Matrix, Sample
from pitchcast.pipeline.stacking.splits import Fold, Split
from pitchcast.pipeline.stacking.walking import Key

Names = tuple[str, ...]


@dataclass(frozen=True)
class Ensemble:
    """The meta-learner's predictions for the seasons that the split forecasts."""

    predictions: Predictions
    averaged: np.ndarray
    """The rows that got the members' mean instead."""
    last_fits: list[tuple[Names, Fit]]
    """If kept, the last season's meta-learners with their members, the one with most first."""
    weights: pd.DataFrame
    """A pool's weights: a row for each season's first year, and a column for each member."""
    device: str


class MetaSamples:
    """Makes a meta-learner's samples. The folds of one set of members share one matrix."""

    def __init__(self, split: Split, merged: Merged, options: MetaOptions) -> None:
        self._split, self._merged, self._options = split, merged, options
        self._whole = merged_matrix(merged, split.data.matrix, options.inputs)
        key = "meta_learner.passthrough"
        self._passthrough = split.data.features.select(options.passthrough, key)
        self._matrices: dict[Names, Matrix] = {}

    def sample(self, names: Names, fold: Fold) -> Sample:
        data, columns = self._split.data, member_columns(names, self._options.inputs)
        if names not in self._matrices:
            self._matrices[names] = self._whole.select([*columns, *self._passthrough])
        targets = data.odds_targets if self._options.target == "odds" else data.labels
        fit, rows = fold.fit & all_made(self._merged, names), sequence_rows(fold)
        task = self._matrices[names].take(rows), targets[rows], fit[rows], fold.asked[rows]
        return Sample.of(*task, "standard", unscaled=len(columns))


def sequence_rows(fold: Fold) -> slice:
    """A meta-learner's windows reach back to its first training row, and no further."""
    used = fold.fit | fold.asked
    return slice(int(used.argmax()) if used.any() else 0, None)


def fit_ensembles(
    split: Split,
    tasks: Mapping[Key, tuple[Member, Merged]],
    options: MetaOptions,
    may_abstain: Collection[str],
    run: JobMap,
    *,
    keep: frozenset[Key] = frozenset(),
) -> dict[Key, Ensemble]:
    """An ensemble for each meta-learner and merged predictions in `tasks`."""
    folds, entries = split.meta_folds(), []
    for key, (meta, merged) in tasks.items():
        samples = MetaSamples(split, merged, options)
        for fold in folds:
            for names in _member_sets(merged, fold, may_abstain):
                is_kept = key in keep and fold is folds[-1]
                job = partial(
                    fit_and_predict, split.adapted(meta), samples.sample(names, fold), keep=is_kept
                )
                entries.append((key, names, fold, job))
    fits: dict[Key, list[tuple[Names, Fold, Fit]]] = {key: [] for key in tasks}
    done = run([job for *_, job in entries], "Ensemble")
    for (key, names, fold, _), fit in zip(entries, done, strict=True):
        fits[key].append((names, fold, fit))
    return {key: _ensemble(split, merged, fits[key]) for key, (_, merged) in tasks.items()}


def _ensemble(split: Split, merged: Merged, fits: list[tuple[Names, Fold, Fit]]) -> Ensemble:
    outputs = [(names, np.flatnonzero(fold.asked), fit.predictions) for names, fold, fit in fits]
    predictions, averaged = combine(merged, outputs)
    asked = split.in_years(split.forecast_years)
    weights = {
        fold.year: dict(zip(names, fit.weights, strict=True))
        for names, fold, fit in reversed(fits)
        if fit.weights is not None
    }
    return Ensemble(
        Predictions.gathered([(asked, predictions.take(asked))], len(asked)),
        averaged & asked,
        [(names, fit) for names, _, fit in fits if fit.pickled],
        pd.DataFrame.from_dict(weights, orient="index").sort_index(),
        max((fit.device for *_, fit in fits), default="cpu"),
    )


def _member_sets(merged: Merged, fold: Fold, may_abstain: Collection[str]) -> list[Names]:
    """All members with enough earlier predictions, then the same without those that may abstain."""

    def has_enough(names: Names) -> bool:
        return bool(names) and (all_made(merged, names) & fold.fit).sum() >= FEWEST_ROWS

    everyone = tuple(name for name in merged if has_enough((name,)))
    dependable = tuple(name for name in everyone if name not in may_abstain)
    return [names for names in dict.fromkeys([everyone, dependable]) if has_enough(names)]
