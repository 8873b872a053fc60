"""Whole runs against one another: each one's ensemble against the first's, on shared matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.evaluation.intervals import ALPHA, Estimate
from pitchcast.pipeline.evaluation.scoreboard import Scoreboard

METRICS = ["rps", "log_loss", "accuracy"]
_MATCH = ["league", "date", "home_team", "away_team"]


@dataclass(frozen=True)
class ScoredRun:
    """A run's ensemble on its test matches."""

    name: str
    scores: pd.DataFrame
    """A row for each match, and a column for each metric and seed."""
    results: pd.Series
    """`H`, `D` or `A` for the same rows."""
    is_random: bool
    record: Mapping[str, Any]
    """Its `run.json`."""

    @classmethod
    def of(
        cls, name: str, predictions: pd.DataFrame, record: Mapping[str, Any], *, is_random: bool
    ) -> Self:
        """From the rows of `predictions.csv`."""
        own = predictions[(predictions["model"] == "ensemble") & (predictions["split"] == "test")]
        rows = Scoreboard.of(own).rows
        if rows.empty:
            raise InputError(f"{name} has no forecast of a test match that has been played.")
        # Baseball's clubs can meet twice in a day.
        rows["meeting"] = rows.groupby([*_MATCH, "seed"]).cumcount()
        rows = rows.set_index([*_MATCH, "meeting"])
        scores = rows.set_index("seed", append=True)[METRICS].unstack()
        return cls(name, scores, rows.loc[~rows.index.duplicated(), "actual"], is_random, record)

    @property
    def seeds(self) -> int:
        return self.scores["rps"].shape[1]

    @property
    def lacks_seeds(self) -> bool:
        """Whether its scores depend on a seed, and nothing shows by how much."""
        return self.is_random and self.seeds < 2

    def shared_with(self, other: "ScoredRun") -> pd.Index:
        """The matches that both forecast. It is an error if there is none."""
        shared = self.results.index.intersection(other.results.index)
        if shared.empty:
            raise InputError(
                f"{self.name} and {other.name} have no test match in common: one has "
                f"{self._extent()}, the other {other._extent()}. Give them the same league, "
                "split.test and clubs' names."
            )
        disputed = shared[self.results[shared].to_numpy() != other.results[shared].to_numpy()]
        if len(disputed):
            _, day, home, away, _ = disputed[0]
            raise InputError(
                f"{self.name} and {other.name} disagree on the result of {len(disputed):,} of "
                f"their matches, such as {home} v {away} on {day:%Y-%m-%d}. Run both on the same "
                "data."
            )
        return shared

    def _extent(self) -> str:
        leagues, days = (self.results.index.unique(level) for level in ("league", "date"))
        return f"{', '.join(leagues[:5])} from {days.min():%Y-%m-%d} to {days.max():%Y-%m-%d}"


@dataclass(frozen=True)
class Difference:
    """One run's mean score minus the first run's."""

    variant: str
    metric: str
    estimate: Estimate
    """Its interval is clear of zero exactly when `p_value` is below 0.05."""
    p_value: float
    """Corrected for the number of comparisons. NaN if there is no interval."""

    @property
    def verdict(self) -> str:
        gain = self.estimate.sign if self.metric == "accuracy" else -self.estimate.sign
        return {1: "better", -1: "worse", 0: "unclear"}[gain]


@dataclass(frozen=True)
class Comparison:
    """Every later run against the first. All the differences are one family of tests."""

    runs: Sequence[ScoredRun]
    differences: Sequence[Difference]

    @classmethod
    def of(cls, runs: Sequence[ScoredRun]) -> Self:
        first, estimates = runs[0], {}
        for run in runs[1:]:
            shared = first.shared_with(run)
            ours, theirs = run.scores.loc[shared], first.scores.loc[shared]
            for metric in METRICS:
                found = Estimate.difference(ours[metric], theirs[metric])
                is_unknown = run.lacks_seeds or first.lacks_seeds
                estimates[run.name, metric] = found.without_interval() if is_unknown else found
        p_values, alphas = holm(np.array([each.p_value for each in estimates.values()]))
        corrected = zip(estimates.items(), p_values, alphas, strict=True)
        differences = [
            Difference(name, metric, replace(estimate, alpha=alpha), p_value)
            for ((name, metric), estimate), p_value, alpha in corrected
        ]
        return cls(runs, differences)

    def table(self) -> pd.DataFrame:
        """The columns of `comparison.csv`, then `matches` and `detectable`."""
        rows = [
            (
                *(each.variant, self.runs[0].name, each.metric),
                *(each.estimate.mean, each.estimate.low, each.estimate.high),
                *(each.p_value, each.verdict, each.estimate.matches, each.estimate.detectable),
            )
            for each in self.differences
        ]
        columns = ["variant", "against", "metric", "difference", "low", "high", "p_value"]
        return pd.DataFrame(rows, columns=[*columns, "verdict", "matches", "detectable"])


def holm(p_values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Holm's (1979) corrected p-values, and the level at which each is tested. NaN is no test.

    The smallest of m is tested at `ALPHA / m`, the next at `ALPHA / (m - 1)`, and so on until one
    fails. That one's level then holds for the rest, so they fail too.
    """
    order = np.argsort(p_values, kind="stable")[: np.isfinite(p_values).sum()]
    remaining = np.arange(len(order), 0, -1)
    corrected, levels = np.full(len(p_values), np.nan), np.full(len(p_values), ALPHA)
    corrected[order] = np.minimum(np.maximum.accumulate(remaining * p_values[order]), 1)
    levels[order] = ALPHA / np.maximum(remaining, (corrected >= ALPHA).sum())
    return corrected, levels
