"""Members' predictions for every predicted row of a split, each from earlier matches only."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

import numpy as np

from pitchcast.pipeline.stacking.fitting import Fit, fit_and_predict
from pitchcast.pipeline.stacking.members import JobMap, Member
from pitchcast.pipeline.stacking.predictions import Predictions
from pitchcast.pipeline.stacking.samples import FEWEST_ROWS, Sample
from pitchcast.pipeline.stacking.splits import Split

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Walked:
    """One member's predictions for all the split's rows."""

    predictions: Predictions
    last_fit: Fit | None = None
    """The classifier of the last season, if it was kept and had enough rows to train on."""
    validation_fit: Fit | None = None
    """The same for the last validation season."""
    device: str = "cpu"


def walk_members(
    split: Split, members: Mapping[Key, Member], run: JobMap, *, keep: frozenset[Key] = frozenset()
) -> dict[Key, Walked]:
    """Walk each forecaster forward, and fit each classifier on each fold."""
    folds = [fold for fold in split.member_folds() if fold.fit.sum() >= FEWEST_ROWS]
    walk = cache(lambda: split.walk(split.predicted))
    samples: dict[Hashable, list[Sample]] = {}
    last_year = split.forecast_years[-1]
    # The folds whose classifiers are kept: the last test and the last validation season.
    # Without refits, one fold is both.
    kept_years = last_year, max(split.years["validation"], default=0) if split.refits else last_year
    entries: list[tuple[Key, np.ndarray, int, partial[Fit]]] = []
    # The slowest kinds go first, so that no worker is left with a long job at the end.
    for key in sorted(members, key=lambda key: members[key].can.role == "classifier"):
        member = split.adapted(members[key])
        if member.can.role == "forecaster":
            if split.predicted.any():
                entries.append((key, split.predicted, 0, partial(fit_and_predict, member, walk())))
            continue
        if (view := (member.features, member.sequence)) not in samples:
            matrix = split.matrix_for(member)
            samples[view] = [split.sample(matrix, fold) for fold in folds]
        for fold, sample in zip(folds, samples[view], strict=True):
            is_kept = key in keep and fold.year in kept_years
            entries.append(
                (key, fold.asked, fold.year, partial(fit_and_predict, member, sample, keep=is_kept))
            )
    parts: dict[Key, list[tuple[np.ndarray, Predictions]]] = {key: [] for key in members}
    kept, devices = {}, dict.fromkeys(members, "cpu")
    fits = run([job for *_, job in entries], "Base learners")
    for (key, asked, year, _), fit in zip(entries, fits, strict=True):
        parts[key].append((asked, fit.predictions))
        kept[key, year], devices[key] = fit if fit.pickled else None, fit.device
    return {
        key: Walked(
            Predictions.gathered(own, len(split.played)),
            kept.get((key, kept_years[0])),
            kept.get((key, kept_years[1])),
            devices[key],
        )
        for key, own in parts.items()
    }
