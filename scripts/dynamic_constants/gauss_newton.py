"""Penalised least squares, for residuals that come in blocks which are costly to compute."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

Residuals = Callable[[np.ndarray], np.ndarray]

_NUDGE = 1e-4
_LONGEST_STEP = 0.6


def descend(
    blocks: Sequence[Residuals], size: int, *, sweeps: int, penalty: float
) -> Iterator[np.ndarray]:
    """Yield points that approach the least of `sum(residuals**2) + penalty * sum(point**2)`.

    This is incremental Gauss-Newton from zero. Each step linearises one block afresh and reuses
    the latest linearisation of the others, so one sweep through the data makes many steps.
    """
    point = np.zeros(size)
    curvatures, pulls = np.zeros((len(blocks), size, size)), np.zeros((len(blocks), size))
    for _ in range(sweeps):
        for number, block in enumerate(blocks):
            here = block(point)
            slopes = np.array([block(point + nudge) - here for nudge in _NUDGE * np.eye(size)])
            slopes /= _NUDGE
            curvatures[number] = slopes @ slopes.T
            pulls[number] = curvatures[number] @ point - slopes @ here
            curvature = curvatures.sum(axis=0) + penalty * np.eye(size)
            point = point + _damped(curvature, pulls.sum(axis=0) - curvature @ point, penalty)
            yield point


def _damped(curvature: np.ndarray, pull: np.ndarray, damping: float) -> np.ndarray:
    """Levenberg's step, damped until it is short enough for the linearisation to hold."""
    while True:
        step = np.linalg.solve(curvature + damping * np.eye(len(pull)), pull)
        if not np.abs(step).max() > _LONGEST_STEP:
            return step
        damping *= 2
