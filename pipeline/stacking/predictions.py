"""Models' predictions, and the members' side by side as a meta-learner's input."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES, likeliest
from pitchcast.pipeline.stacking.samples import Matrix


@dataclass(frozen=True)
class Predictions:
    """A model's forecasts. Where it abstains, both probabilities and label are NaN."""

    probabilities: np.ndarray
    """Home, draw, away."""
    labels: np.ndarray
    """Its own choices: 2 home win, 1 draw, 0 away win."""
    details: pd.DataFrame | None = None
    """A forecaster's further columns, on the fixtures' index."""

    @classmethod
    def of(cls, probabilities: np.ndarray, details: pd.DataFrame | None = None) -> Self:
        return cls(probabilities, likeliest(probabilities), details)

    @classmethod
    def gathered(cls, parts: Iterable[tuple[np.ndarray, "Predictions"]], rows: int) -> Self:
        """Predictions for some rows each, as one for all rows. It abstains from the rest."""
        probabilities, labels, details = np.full((rows, 3), np.nan), np.full(rows, np.nan), None
        for asked, part in parts:
            probabilities[asked], labels[asked] = part.probabilities, part.labels
            details = part.details
        return cls(probabilities, labels, details)

    @property
    def made(self) -> np.ndarray:
        """The rows on which it does not abstain."""
        return ~np.isnan(self.labels)

    def take(self, rows: np.ndarray | slice) -> "Predictions":
        return Predictions(self.probabilities[rows], self.labels[rows])

    def columns(self) -> dict[str, np.ndarray]:
        """`p_home`, `p_draw`, `p_away` and `predicted`, which is `H`, `D`, `A` or None."""
        letters = np.array([OUTCOMES[0], OUTCOMES[1], OUTCOMES[2], None])
        predicted = letters[np.nan_to_num(self.labels, nan=3).astype(int)]
        return dict(zip(PROBABILITIES, self.probabilities.T, strict=True), predicted=predicted)


Merged = Mapping[str, Predictions]
"""Each member's predictions for the same rows."""


def all_made(merged: Merged, names: Iterable[str]) -> np.ndarray:
    """The rows on which none of these members abstains."""
    return np.all([merged[name].made for name in names], axis=0)


def member_columns(names: Iterable[str], inputs: str) -> list[str]:
    """A meta-learner's columns. Probabilities follow the labels, as its own output does."""
    parts = ["label"] if inputs == "labels" else PROBABILITIES[::-1]
    return [f"{name}.{part}" for name in names for part in parts]


def merged_matrix(merged: Merged, features: Matrix, inputs: str) -> Matrix:
    """The members' predictions, followed by the features that may pass through.

    Where a member abstains, its columns favour no side. Only the earlier steps of a window ever
    read those.
    """
    if inputs == "labels":
        values = np.nan_to_num(np.column_stack([each.labels for each in merged.values()]), nan=1)
        swapped = 2 - values
    else:
        chances = [np.nan_to_num(each.probabilities, nan=1 / 3) for each in merged.values()]
        values, swapped = np.hstack([each[:, ::-1] for each in chances]), np.hstack(chances)
    return replace(
        features,
        values=np.hstack([values, features.values]),
        columns=(*member_columns(merged, inputs), *features.columns),
        mirrored=None if features.mirrored is None else np.hstack([swapped, features.mirrored]),
        sequences=None,
    )


def combine(
    merged: Merged, outputs: Sequence[tuple[Sequence[str], np.ndarray, Predictions]]
) -> tuple[Predictions, np.ndarray]:
    """For each row, use the first meta-learner whose members all made a prediction.

    `outputs` holds each meta-learner's members, rows and predictions. A row that has none, for
    want of earlier forecasts to train on, gets the members' mean. The mask marks those rows.
    """
    stacked = np.array([each.probabilities for each in merged.values()])
    with np.errstate(invalid="ignore"):
        ensemble = Predictions.of(np.nansum(stacked, axis=0) / np.isfinite(stacked).sum(axis=0))
    averaged = ensemble.made
    for names, rows, output in reversed(outputs):
        complete = all_made(merged, names)[rows]
        ensemble.probabilities[rows[complete]] = output.probabilities[complete]
        ensemble.labels[rows[complete]] = output.labels[complete]
        averaged[rows[complete]] = False
    return ensemble, averaged


def tabulate(keys: pd.DataFrame, merged: Merged, ensemble: Predictions) -> pd.DataFrame:
    """The fixtures' `keys`, the ensemble's forecasts, then each member's, as in `elo.p_home`."""
    columns = {name: keys[name].array for name in keys} | ensemble.columns()
    for name, each in merged.items():
        own = dict(zip(PROBABILITIES, each.probabilities.T, strict=True))
        if each.details is not None:
            own |= {key: values.array for key, values in each.details.reindex(keys.index).items()}
        columns |= {f"{name}.{key}": values for key, values in own.items()}
    return pd.DataFrame(columns, keys.index)
