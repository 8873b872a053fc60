"""Members' predictions for every predicted row of a split, each from earlier matches only."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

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
    device: str = "cpu"


def walk_members(
    split: Split, members: Mapping[Key, Member], run: JobMap, *, keep: frozenset[Key] = frozenset()
) -> dict[Key, Walked]:
    """Walk each forecaster forward, and fit each classifier on each fold."""
    folds = [fold for fold in split.member_folds() if fold.fit.sum() >= FEWEST_ROWS]
    walk = cache(lambda: split.walk(split.predicted))
    samples: dict[Hashable, list[Sample]] = {}
    entries = []
    # The slowest kinds go first, so that no worker is left with a long job at the end.
    for key in sorted(members, key=lambda key: members[key].can.role == "classifier"):
        member = members[key]
        if member.can.role == "forecaster":
            if split.predicted.any():
                entries.append((key, split.predicted, partial(fit_and_predict, member, walk())))
            continue
        if (view := (member.features, member.sequence)) not in samples:
            matrix = split.matrix_for(member)
            samples[view] = [split.sample(matrix, fold) for fold in folds]
        for fold, sample in zip(folds, samples[view], strict=True):
            is_kept = key in keep and fold.year == split.forecast_years[-1]
            entries.append(
                (key, fold.asked, partial(fit_and_predict, member, sample, keep=is_kept))
            )
    parts: dict[Key, list] = {key: [] for key in members}
    fits = run([job for *_, job in entries], "Base learners")
    for (key, asked, _), fit in zip(entries, fits, strict=True):
        parts[key].append((asked, fit))
    return {
        key: Walked(
            Predictions.gathered(((a, fit.predictions) for a, fit in own), len(split.played)),
            next((fit for _, fit in own if fit.pickled), None),
            max((fit.device for _, fit in own), default="cpu"),
        )
        for key, own in parts.items()
    }
