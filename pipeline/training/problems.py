"""What a model is given: a feature matrix for a classifier, and matches for a forecaster."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from pitchcast.pipeline.execution.cache import digest
from pitchcast.pipeline.features.stage import UNPLAYED

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

FEWEST_ROWS = 40
"""No classifier is fitted on fewer."""


@dataclass(frozen=True)
class Sample:
    """Rows in order of play, some to learn from and some to predict."""

    values: np.ndarray = field(compare=False)
    played: np.ndarray = field(compare=False)
    days: np.ndarray = field(compare=False)
    fit_rows: np.ndarray = field(compare=False)
    fit_labels: np.ndarray = field(compare=False)
    asked_rows: np.ndarray = field(compare=False)
    fingerprint: str = ""
    """Stands for the arrays and the scaler in thousands of cache keys."""
    scaler: "Pipeline | None" = field(default=None, compare=False)
    """Applied only on demand, so that all folds share one matrix."""

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        rows: pd.DataFrame,
        fit: np.ndarray,
        asked: np.ndarray,
        scaler: "Pipeline | None" = None,
    ) -> Self:
        """`rows` has a `date` and a `label` for each row of `values`; `fit` and `asked` are masks.

        `scaler` has been fitted on the rows of `fit`.
        """
        end = np.flatnonzero(asked)[-1] + 1
        labels = rows["label"].to_numpy()
        arrays = (
            np.ascontiguousarray(values[:end], dtype=float),
            labels[:end] != UNPLAYED,
            rows["date"].to_numpy()[:end],
            np.flatnonzero(fit),
            labels[fit],
            np.flatnonzero(asked),
        )
        return cls(*arrays, digest((arrays, scaler and list(scaler.named_steps))), scaler)

    def inputs(self, rows: np.ndarray, window: int | None) -> np.ndarray:
        """The rows' values, or for each the `window` rows that end with it, zero-padded.

        A window holds played matches of earlier days only, so no fixture depends on another.
        """
        if not window:
            return self._scaled(self.values[rows])
        earlier = self.days[self.played].searchsorted(self.days[rows])
        played = np.concatenate([np.full(window, -1), np.flatnonzero(self.played)])
        places = np.column_stack([played[earlier[:, None] + np.arange(1, window)], rows])
        padded = np.vstack([self._scaled(self.values), np.zeros(self.values.shape[1])])
        return padded.astype("float32")[places]

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        return self.scaler.transform(values) if self.scaler else values


@dataclass(frozen=True)
class Walk:
    """Fixtures, each to be forecast from the matches of earlier days."""

    history: pd.DataFrame = field(compare=False)
    fixtures: pd.DataFrame = field(compare=False)
    fingerprint: str = ""

    @classmethod
    def of(cls, history: pd.DataFrame, fixtures: pd.DataFrame) -> Self:
        history = history[history["date"] < fixtures["date"].max()]
        return cls(history, fixtures, digest((history, fixtures)))


Problem = Sample | Walk
