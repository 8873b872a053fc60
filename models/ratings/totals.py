"""Bradley-Terry strengths from win totals alone, for any sport."""

import numpy as np
from numpy.typing import ArrayLike

_MOST_ROUNDS = 50_000


def strengths_from_totals(wins: ArrayLike, meetings: ArrayLike | None = None) -> np.ndarray:
    """Strengths that sum to 1, by repeating s_i = W_i / sum_j(n_ij / (s_i + s_j)) (Zermelo, 1929).

    A draw is half a win. `meetings` is the symmetric matrix of n_ij. By default all pairs met
    equally often, and how often makes no difference. Raises ValueError when some teams won, or
    lost, every match against the rest, for then no strengths are best.
    """
    won = np.asarray(wins, dtype=float)
    met = 1 - np.eye(len(won)) if meetings is None else np.asarray(meetings, dtype=float)
    if won.ndim != 1 or len(won) < 2 or met.shape != won.shape * 2 or not (won >= 0).all():
        raise ValueError("Give wins, none below 0, for two or more teams, and a square of meetings")
    strengths = np.full(len(won), 1 / len(won))
    for _ in range(_MOST_ROUNDS if won.all() else 0):
        earlier = strengths
        strengths = won / (met / (earlier[:, None] + earlier)).sum(axis=1)
        strengths /= strengths.sum()
        if strengths.min() < 1e-12:
            break
        if np.abs(strengths / earlier - 1).max() < 1e-11:
            return strengths
    raise ValueError("Some teams won or lost every match against the rest: add a draw to each pair")
