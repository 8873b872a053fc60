"""The ensemble's probability of every score, and users' adjustments to it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.optimize.elementwise import find_root

from pitchcast.models.dynamic.adjustments import adjusted_goals, checked_adjustments
from pitchcast.models.goals import grid as grids
from pitchcast.models.goals.grid import ScoreGrid
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.matches.schema import GOALS, SIDES

Adjustments = Sequence[Mapping[str, Any]]
"""Each has `team`, `goals`, and perhaps `first` and `last`."""

_SHARES = (0.001, 0.999)
"""The least and the most of a match's goals that the home side is expected to score."""

_MARGINS = grids.GOALS[:, None] - grids.GOALS
_STEEPEST_TILT = 4


def ensemble_grid(forecasts: pd.DataFrame, played: pd.DataFrame) -> ScoreGrid:
    """The grid that has exactly the probabilities of `forecasts`, as `Stack.predict` gives them.

    The total of goals is that of the first member that predicts goals, or else the mean of the
    latest `played` matches. It is shared out to match the ensemble's lean, and then its draw.
    """
    probabilities, totals = forecasts[PROBABILITIES].to_numpy(), _total_goals(forecasts, played)
    lean = probabilities[:, 0] - probabilities[:, 2]

    def excess(share: np.ndarray, total: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        home, _, away = ScoreGrid.poisson(total * share, total * (1 - share)).outcomes().T
        return (home - away).reshape(share.shape) - wanted

    found = find_root(excess, _SHARES, args=(totals, lean), tolerances={"xatol": 1e-6})
    # With few goals expected, no share may lean far enough. The last step makes up the rest.
    share = np.where(found.success, found.x, np.where(lean < 0, *_SHARES))
    return ScoreGrid.poisson(totals * share, totals * (1 - share)).with_outcomes(probabilities)


def member_detail(forecasts: pd.DataFrame, name: str) -> pd.Series | None:
    """A column of the first member that gives it."""
    return next((forecasts[c] for c in forecasts if c.partition(".")[2] == name), None)


def adjusted_by(adjustments: Adjustments, teams: Any, dates: Any) -> np.ndarray:
    """The goals that are added to each of `teams` on each of `dates`, broadcast together."""
    days = np.asarray(dates, "datetime64[D]")
    return adjusted_goals(checked_adjustments(adjustments), np.asarray(teams, object), days)


def margin_changes(adjustments: Adjustments, fixtures: pd.DataFrame) -> np.ndarray:
    """What `adjustments` add to the home side's expected margin in each dated fixture."""
    home, away = (adjusted_by(adjustments, fixtures[f"{s}_team"], fixtures["date"]) for s in SIDES)
    return home - away


def with_margins_moved(grid: ScoreGrid, changes: np.ndarray) -> ScoreGrid:
    """The grid with each fixture's expected margin raised by its entry in `changes`.

    Each score is weighted by exp(tilt * margin). For Poisson goals, that multiplies one side's
    rate and divides the other's by the same factor, as a change of strength does.
    """
    cells = grid.probabilities.copy()
    for row in np.flatnonzero(changes):
        cells[row] = _tilted_to(cells[row], (cells[row] * _MARGINS).sum() + changes[row])
    return ScoreGrid(cells)


def _tilted_to(cells: np.ndarray, margin: float) -> np.ndarray:
    def tilted(tilt: float) -> np.ndarray:
        weights = cells * np.exp(tilt * _MARGINS)
        return weights / weights.sum()

    def mean(tilt: float) -> float:
        return (tilted(tilt) * _MARGINS).sum()

    # A forecast that rules a result out may not be able to move that far.
    reachable = np.clip(margin, mean(-_STEEPEST_TILT), mean(_STEEPEST_TILT))
    return tilted(brentq(lambda tilt: mean(tilt) - reachable, -_STEEPEST_TILT, _STEEPEST_TILT))


def _total_goals(forecasts: pd.DataFrame, played: pd.DataFrame) -> np.ndarray:
    home, away = (member_detail(forecasts, f"{side}_expected_goals") for side in SIDES)
    usual = played[GOALS].tail(1000).sum(axis=1).mean()
    totals = np.full(len(forecasts), usual) if home is None else (home + away).fillna(usual)
    return np.maximum(np.asarray(totals), 0.5)
