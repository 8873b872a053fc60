"""Supremacy and pace as goal rates, and prices as the supremacy and pace that make them fair."""

from functools import cache

import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.special import logit

from pitchcast.models.goals.grid import ScoreGrid
from pitchcast.models.market import implied_probabilities
from pitchcast.models.threads import one_thread

USUAL_PACE = 0.27
"""The log of the goals that a side usually scores against its equal."""

GOALS_PER_SUPREMACY = float(np.exp(USUAL_PACE))
"""The margin of goals that one unit of supremacy is worth between even sides."""

RHO = -0.08
"""Dixon and Coles's correction: draws are a little commoner than independent goals make them."""


def log_ratio(supremacy: np.ndarray, pace: np.ndarray) -> np.ndarray:
    """The log of the home side's goal rate over the away side's.

    At the usual pace it is the supremacy. Otherwise it is scaled to keep the goal difference,
    which says more about two clubs than the ratio does.
    """
    return supremacy * np.exp(USUAL_PACE - pace)


def goal_rates(supremacy: np.ndarray, pace: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Expected home and away goals. `pace` is the mean of their logs."""
    half = log_ratio(supremacy, pace) / 2
    return np.exp(pace + half), np.exp(pace - half)


def supremacy_per_goal(supremacy: np.ndarray, pace: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """The change in supremacy that adds `goals` to the expected margin, divided by `goals`."""
    margin = np.subtract(*goal_rates(supremacy, pace)) + goals
    wanted = 2 * np.arcsinh(margin / 2 / np.exp(pace)) * np.exp(pace - USUAL_PACE)
    even = np.full(len(goals), 1 / GOALS_PER_SUPREMACY)
    return np.divide(wanted - supremacy, goals, out=even, where=np.abs(goals) > 1e-9)


def score_grid(supremacy: np.ndarray, pace: np.ndarray) -> ScoreGrid:
    return ScoreGrid.poisson(*goal_rates(supremacy, pace), RHO)


def implied_supremacy_and_pace(odds: np.ndarray, totals_odds: np.ndarray) -> np.ndarray:
    """Invert home, draw and away prices, shape (matches, 2). NaN where no goal rates fit them.

    The prices of over and under 2.5 goals fix the pace. Without them the draw's price does.
    """
    home, draw, away = implied_probabilities(odds, "power").T
    over = implied_probabilities(totals_odds, "power")[:, 0]
    by_draw, by_over = _inverses()
    lean = np.log(home / away)
    implied = np.full((len(odds), 2), np.nan)
    for inverse, second in ((by_over, logit(over)), (by_draw, _draw_share(home, draw, away))):
        rows = np.isnan(implied[:, 0]) & np.isfinite(lean + second)
        implied[rows] = inverse(lean[rows], second[rows])
    return implied


def _draw_share(home: np.ndarray, draw: np.ndarray, away: np.ndarray) -> np.ndarray:
    """A measure of the draw's chance that hardly depends on who is the favourite."""
    return np.log(draw / np.sqrt(home * away))


@cache
@one_thread()  # Or the process would keep the rounding of however many threads it first had.
def _inverses() -> tuple[LinearNDInterpolator, LinearNDInterpolator]:
    """The score grid's markets, tabulated and read backwards."""
    ratio, pace = np.mgrid[-3.6:3.6:61j, -0.7:0.9:25j].reshape(2, -1)
    points = np.array([ratio * np.exp(pace - USUAL_PACE), pace])
    grid = score_grid(*points)
    home, draw, away = grid.outcomes().T
    lean = np.log(home / away)
    return (
        LinearNDInterpolator((lean, _draw_share(home, draw, away)), points.T),
        LinearNDInterpolator((lean, logit(grid.over(2.5))), points.T),
    )
