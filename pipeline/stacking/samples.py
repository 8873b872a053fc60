"""What a model is given: a feature matrix for a classifier, and matches for a forecaster."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pitchcast.pipeline.execution.cache import digest
from pitchcast.pipeline.features.records import ClubSequences
from pitchcast.pipeline.features.table import NEUTRAL, FeatureTable

FEWEST_ROWS = 40
"""A classifier with fewer training rows is not fitted."""


@dataclass(frozen=True)
class Matrix:
    """Unscaled inputs, with a row for each match in order of play."""

    values: np.ndarray
    columns: tuple[str, ...]
    days: np.ndarray
    played: np.ndarray
    neutral: np.ndarray
    mirrored: np.ndarray | None = None
    """`values` with the sides of neutral matches swapped, if there are any."""
    sequences: ClubSequences | None = None
    """Present if windows hold the two clubs' own matches, and not the league's."""

    @classmethod
    def of(cls, table: FeatureTable, days: np.ndarray, played: np.ndarray) -> Self:
        parts = (table.neutral, table.mirrored, table.sequences)
        return cls(table.values, table.columns, days, played, *parts)

    def select(self, columns: Sequence[str], *, sequences: bool = False) -> "Matrix":
        """These columns, of which any that is absent is all NaN."""
        kept = self.sequences if sequences else None
        if tuple(columns) == self.columns:
            return replace(self, sequences=kept)
        known = {name: place for place, name in enumerate(self.columns)}
        places = [known.get(name, -1) for name in columns]

        def taken(values: np.ndarray) -> np.ndarray:
            return np.where(np.array(places) >= 0, values[:, places], np.nan)

        mirrored = None if self.mirrored is None else taken(self.mirrored)
        return replace(
            self,
            values=taken(self.values),
            columns=tuple(columns),
            mirrored=mirrored,
            sequences=kept,
        )

    def take(self, rows: np.ndarray | slice) -> "Matrix":
        return Matrix(
            self.values[rows],
            self.columns,
            self.days[rows],
            self.played[rows],
            self.neutral[rows],
            None if self.mirrored is None else self.mirrored[rows],
            self.sequences and self.sequences.take(rows),
        )

    def after(self, earlier: "Matrix") -> "Matrix":
        """These rows, below the played rows of `earlier`, which can then fill their windows."""
        past = earlier.select(self.columns).take(earlier.played)
        return Matrix(
            np.vstack([past.values, self.values]),
            self.columns,
            np.concatenate([past.days, self.days]),
            np.concatenate([past.played, self.played]),
            np.concatenate([past.neutral, self.neutral]),
            None if self.mirrored is None else np.vstack([past.values, self.mirrored]),
        )


@dataclass(frozen=True)
class Preprocessor:
    """Turns rows of a `Matrix` into a model's input. It is fitted on the training rows only."""

    columns: tuple[str, ...]
    """Those that the training rows have any value for."""
    unscaled: int
    """This many leading columns are members' predictions, which stay as they are."""
    scaler: Pipeline | None
    """Fills gaps with the median, and scales."""
    sequence_scaler: StandardScaler | None

    @classmethod
    def fit(cls, matrix: Matrix, rows: np.ndarray, scaling: str, unscaled: int) -> Self:
        values = matrix.values[rows]
        useful = ~np.isnan(values).all(axis=0)
        if NEUTRAL in matrix.columns:
            useful[matrix.columns.index(NEUTRAL)] = matrix.neutral[rows].any()
        features = values[:, useful][:, unscaled:]
        scalers = {"minmax": MinMaxScaler(clip=True), "standard": StandardScaler()}
        steps = SimpleImputer(strategy="median"), scalers.get(scaling, "passthrough")
        scaler = make_pipeline(*steps).fit(features) if features.size else None
        sequence_scaler = None
        if matrix.sequences:
            latest, _ = matrix.sequences.take(rows).latest(1)
            # A statistic that the training rows lack has no mean, and so reads as 0 everywhere.
            with np.errstate(invalid="ignore"):
                sequence_scaler = StandardScaler().fit(latest.reshape(-1, latest.shape[-1]))
        columns = tuple(name for name, kept in zip(matrix.columns, useful, strict=True) if kept)
        return cls(columns, unscaled, scaler, sequence_scaler)

    def transform(
        self, matrix: Matrix, rows: np.ndarray, window: int | None, *, mirrored: bool = False
    ) -> np.ndarray:
        """Shape (rows, columns), or with a `window` (rows, window, columns), zero-padded.

        A window of the league holds matches of earlier days, and then the row itself. So no
        forecast depends on which other fixtures are asked. A window of the clubs holds each
        club's latest matches side by side, with the row's own features at every step.
        """
        asked = matrix.take(rows).select(self.columns, sequences=True)
        own = self._scaled(
            asked.mirrored if mirrored and asked.mirrored is not None else asked.values
        )
        if not window:
            return own
        if self.sequence_scaler and asked.sequences:
            steps, exists = asked.sequences.latest(window)
            flat = self.sequence_scaler.transform(steps.reshape(-1, steps.shape[-1]))
            clubs = np.concatenate([np.nan_to_num(flat).reshape(steps.shape), exists[..., None]], 3)
            clubs = (clubs[:, :, ::-1] if mirrored else clubs).reshape(len(own), window, -1)
            return np.dstack([clubs, own[:, None].repeat(window, axis=1)]).astype("float32")
        played = np.flatnonzero(matrix.played)
        ends = matrix.days[played].searchsorted(asked.days)
        first = max(ends.min() - window, 0)
        past = self._scaled(matrix.take(played[first : ends.max()]).select(self.columns).values)
        stacked = np.vstack([np.zeros((window, own.shape[1])), past, own]).astype("float32")
        earlier = (ends - first)[:, None] + np.arange(1, window)
        return stacked[np.column_stack([earlier, len(stacked) - len(own) + np.arange(len(own))])]

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        if self.scaler is None or not len(values):
            return values
        features = self.scaler.transform(values[:, self.unscaled :])
        return np.hstack([values[:, : self.unscaled], features])


@dataclass(frozen=True)
class Sample:
    """A classifier's task: some rows to train on, and some to predict."""

    matrix: Matrix = field(compare=False)
    fit_rows: np.ndarray = field(compare=False)
    targets: np.ndarray = field(compare=False)
    """For each of `fit_rows`, its label, or the probabilities of away, draw and home."""
    asked_rows: np.ndarray = field(compare=False)
    preprocessor: Preprocessor = field(compare=False)
    """Applied only on demand, so that all folds share one matrix."""
    fingerprint: str
    """A digest of the other fields, so that each cache key need not hash them again."""

    @classmethod
    def of(
        cls,
        matrix: Matrix,
        targets: np.ndarray,
        fit: np.ndarray,
        asked: np.ndarray,
        scaling: str,
        *,
        unscaled: int = 0,
    ) -> Self:
        """`targets` and the masks `fit` and `asked` have a row for each of the matrix's."""
        matrix = matrix.take(slice(np.flatnonzero(fit | asked)[-1] + 1))
        task = np.flatnonzero(fit), targets[fit], np.flatnonzero(asked)
        preprocessor = Preprocessor.fit(matrix, task[0], scaling, unscaled)
        return cls(matrix, *task, preprocessor, digest((matrix, task, scaling, unscaled)))

    def inputs(self, rows: np.ndarray, window: int | None) -> np.ndarray:
        return self.preprocessor.transform(self.matrix, rows, window)


@dataclass(frozen=True)
class Walk:
    """A forecaster's task: fixtures, each to be forecast from the matches of earlier days."""

    history: pd.DataFrame = field(compare=False)
    fixtures: pd.DataFrame = field(compare=False)
    fingerprint: str

    @classmethod
    def of(cls, history: pd.DataFrame, fixtures: pd.DataFrame) -> Self:
        history = history[history["date"] < fixtures["date"].max()]
        return cls(history, fixtures, digest((history, fixtures)))


Task = Sample | Walk
