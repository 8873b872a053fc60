"""The rest of a season, played many times."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from pitchcast.models.dynamic.outlook import Outlook
from pitchcast.models.dynamic.prices import score_grid
from pitchcast.models.goals.grid import GOALS

TieBreak = Literal["goal_difference", "goals_for", "wins", "head_to_head"]

_BATCH = 10_000
"""Seasons played at once, which bounds the memory used."""

_STEP = 0.25
_LEVELS = np.arange(-16, 17) * _STEP
"""A drawn supremacy is rounded to one of these, in standard deviations from its mean."""

_TICKETS = 2048
"""A score is drawn from this many equally likely tickets, shared out by its probability."""


@dataclass(frozen=True, eq=False)
class SeasonOdds:
    """How the simulated seasons ended. Rows follow `clubs`, which is in alphabetical order."""

    clubs: tuple[str, ...]
    positions: np.ndarray
    """The chance of each place, first place first: shape (clubs, places)."""
    points: np.ndarray
    """Final points: shape (clubs, seasons)."""

    @property
    def expected_points(self) -> np.ndarray:
        return self.points.mean(axis=1, dtype=float)

    def points_interval(self, level: float) -> np.ndarray:
        """The ends, both included, of a central interval of final points: shape (clubs, 2).

        Points are whole numbers, so each end is the one that leaves out a tail nearest to
        (1 - level) / 2. Plain quantiles would always cover more than `level`.
        """
        if not 0 < level < 1:
            raise ValueError(f"An interval's level lies between 0 and 1, not {level}")
        ends = []
        for points in self.points:
            values, counts = np.unique(points, return_counts=True)
            reached = counts.cumsum()
            tails = np.array([reached - counts, len(points) - reached]) / len(points)
            ends.append(np.sort(values[np.abs(tails - (1 - level) / 2).argmin(axis=1)]))
        return np.array(ends)


def simulate(
    outlook: Outlook,
    played: pd.DataFrame,
    fixtures: pd.DataFrame,
    *,
    seasons: int = 10_000,
    seed: int = 0,
    tie_breaks: Sequence[TieBreak] = ("goal_difference", "goals_for"),
    deductions: Mapping[str, float] | None = None,
    probabilities: ArrayLike | None = None,
) -> SeasonOdds:
    """Add `fixtures` to the results in `played`, `seasons` times over.

    Each season draws one path of every club's strength from `outlook`, then every score. With
    `probabilities` (home, draw, away for each fixture), outcomes occur that often on average.

    Clubs are ranked by points less `deductions`, then by `tie_breaks`, then by lot.
    `head_to_head` is points, then goal difference, in the matches among the clubs still level.
    """
    if seasons < 1:
        raise ValueError(f"At least one season must be simulated, not {seasons}")
    sides = ["home_team", "away_team"]
    names = np.vstack([table.reindex(columns=sides).to_numpy(str) for table in (played, fixtures)])
    clubs, pairs = np.unique(names, return_inverse=True)
    deducted = pd.Series(deductions, dtype=np.float32)
    if len(strangers := deducted.index.difference(clubs)):
        raise ValueError(f"Points are deducted from clubs with no match: {', '.join(strangers)}")
    start = -deducted.reindex(clubs, fill_value=0).to_numpy(np.float32)
    results = played.reindex(columns=["home_goals", "away_goals"]).to_numpy(np.int8).T

    rng = np.random.default_rng(seed)
    points, places = [], []
    for scores in _draw_scores(outlook.of(fixtures), probabilities, seasons, rng):
        goals = np.concatenate([results[:, :, None].repeat(scores.shape[2], axis=2), scores], 1)
        batch_points, batch_places = _tables(pairs, goals, start, tie_breaks, rng)
        points.append(batch_points)
        places.append(batch_places)
    counts = [np.bincount(club, minlength=len(clubs)) for club in np.hstack(places)]
    return SeasonOdds(tuple(clubs.tolist()), np.array(counts) / seasons, np.hstack(points))


def _draw_scores(
    outlook: Outlook, probabilities: ArrayLike | None, seasons: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Batches of home and away goals, shape (2, fixtures, seasons)."""
    spread = np.sqrt(outlook.covariance.diagonal())
    tickets = _tickets(outlook, spread, probabilities, rng)
    scale = np.maximum(spread, 1e-9)
    variances, directions = np.linalg.eigh(outlook.covariance / np.outer(scale, scale))
    # The symmetric root is unique, so a seed means the same seasons with any eigensolver.
    root = ((directions * np.sqrt(variances.clip(0))) @ directions.T / _STEP).astype(np.float32)
    for done in range(0, seasons, _BATCH):
        shape = len(spread), min(_BATCH, seasons - done)
        levels = root @ rng.standard_normal(shape, dtype=np.float32) + len(_LEVELS) / 2
        picks = levels.clip(0, len(_LEVELS) - 1).astype(np.int32) * _TICKETS
        picks += rng.integers(_TICKETS, size=shape, dtype=np.int16)
        cells = np.empty(shape, np.int16)
        for fixture, pick in enumerate(picks):
            cells[fixture] = tickets[fixture].take(pick)
        home = cells // len(GOALS)
        yield np.array([home, cells - home * len(GOALS)], dtype=np.int8)


def _tickets(
    outlook: Outlook, spread: np.ndarray, probabilities: ArrayLike | None, rng: np.random.Generator
) -> list[np.ndarray]:
    """For each fixture, the score grid's cell on every ticket of every level."""
    targets = outlook.probabilities if probabilities is None else np.asarray(probabilities, float)
    if targets.shape != (len(spread), 3) or not (targets >= 0).all():
        raise ValueError(f"Wanted three probabilities for each of {len(spread)} fixtures")
    chances = np.diff(ndtr(_LEVELS[1:] - _STEP / 2), prepend=0, append=1)
    tickets = []
    for mean, deviation, pace, target in zip(
        outlook.supremacy, spread, outlook.pace, targets, strict=True
    ):
        grid = score_grid(mean + deviation * _LEVELS, pace)
        outcomes = grid.outcomes()
        for _ in range(20):  # iterative proportional fitting
            outcomes *= target / np.maximum(chances @ outcomes, 1e-12)
            outcomes /= outcomes.sum(axis=1, keepdims=True)
        cumulative = grid.with_outcomes(outcomes).probabilities.reshape(len(_LEVELS), -1).cumsum(1)
        # Rounding at a random point keeps the share of rare scores unbiased.
        offsets = rng.uniform(1e-6, 1 - 1e-6, (len(_LEVELS), 1))
        counts = np.diff((cumulative * _TICKETS + offsets).astype(int), prepend=0)
        cells = np.tile(np.arange(counts.shape[1], dtype=np.int16), len(_LEVELS))
        tickets.append(cells.repeat(counts.ravel()))
    return tickets


def _tables(
    pairs: np.ndarray,
    goals: np.ndarray,
    start: np.ndarray,
    tie_breaks: Sequence[TieBreak],
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Final points and places from 0, each of shape (clubs, seasons)."""

    def totals(values: np.ndarray) -> np.ndarray:
        """Sum by club a value of each side in each match."""
        return np.array(
            [values[club == pairs.T].sum(axis=0, dtype=np.int16) for club in range(len(start))]
        )

    margins = goals - goals[::-1]
    won = margins > 0
    earned = np.int8(3) * won + (margins == 0)
    points = totals(earned) + start[:, None]
    places = _refined(np.zeros(points.shape, np.int16), points)
    criteria = {"goal_difference": margins, "goals_for": goals, "wins": won}
    for tie_break in tie_breaks:
        if tie_break == "head_to_head":
            level = places[pairs[:, 0]] == places[pairs[:, 1]]
            places = _refined(_refined(places, totals(earned * level)), totals(margins * level))
        elif tie_break in criteria:
            places = _refined(places, totals(criteria[tie_break]))
        else:
            raise ValueError(f"{tie_break!r} is not one of {', '.join(criteria)} or head_to_head")
    lots = rng.permuted(np.indices(points.shape, np.int16)[0], axis=0)
    return points, _refined(places, lots)


def _refined(places: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """Separate clubs that share a place by `merit`. Those still level share the higher place."""
    ahead = (places[:, None] == places) & (merit[:, None] < merit)
    return places + ahead.sum(axis=1, dtype=np.int16)
