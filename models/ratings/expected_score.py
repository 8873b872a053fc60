"""From a rating's expected score, in which a draw is half a win, to three outcomes."""

import numpy as np
from scipy.special import expit

from pitchcast.models.outcomes import PROBABILITIES

USUAL_EVEN_DRAW = 0.28
"""How often two evenly matched sides draw."""


def scores(goals: np.ndarray) -> np.ndarray:
    """1, 1/2 or 0 as the home side won, drew or lost."""
    return (1 + np.sign(goals[0] - goals[1])) / 2


def split_draws(log_odds: np.ndarray, even_draw: np.ndarray) -> dict[str, np.ndarray]:
    """Probabilities that keep the expected score E, with P(draw) = even_draw x 4 E (1 - E)."""
    home, away = expit(log_odds), expit(-log_odds)
    # From one half up, the weaker side would have less than no chance of winning.
    draw = np.clip(even_draw, 0.01, 0.49) * 4 * home * away
    return dict(zip(PROBABILITIES, (home - draw / 2, draw, away - draw / 2), strict=True))
