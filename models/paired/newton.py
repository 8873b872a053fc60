"""Newton's method, for a function whose last parameter has bounds."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs
from sklearn.exceptions import ConvergenceWarning

_LONGEST_STEP = 2.0
_MOST_STEPS = 200


class Expansion(NamedTuple):
    """A value with its first and second derivatives."""

    value: np.ndarray
    gradient: np.ndarray
    hessian: np.ndarray


def maximise(
    objective: Callable[[np.ndarray], Expansion],
    starts: list[np.ndarray],
    bounds: tuple[float, float],
    last_step: float = 1e-3,
) -> np.ndarray:
    """Climb from the first of `starts` at which `objective` is finite.

    Convergence is quadratic, so the error left is about the square of `last_step`.
    """
    # A trial may overflow or leave the domain. Its value is then not finite, and it is rejected.
    with np.errstate(all="ignore"):
        for point in starts:
            here = objective(point)
            if np.isfinite(here.value):
                break
        for _ in range(_MOST_STEPS):
            step = _newton_step(here, bounds[0] - point[-1], bounds[1] - point[-1])
            length = np.abs(step).max()
            if length < last_step:
                return point + step
            step *= min(1, _LONGEST_STEP / length)
            while not (trial := objective(point + step)).value >= here.value:
                step /= 2
                if not np.abs(step).max() > 1e-12:
                    return point
            point, here = point + step, trial
    warnings.warn("The fit did not converge. Raise `shrinkage`.", ConvergenceWarning, stacklevel=2)
    return point


def _newton_step(here: Expansion, least: float, most: float) -> np.ndarray:
    """The step to the top of the local quadratic, with its last element from least to most."""
    curvature = -here.hessian
    damping = 1e-4
    factor, failed_at = dpotrf(curvature, clean=False)
    while failed_at and np.isfinite(damping):
        # A likelihood need not be concave, least of all in a last parameter that rests on its
        # bound. Then only that one is damped, so that the others keep their full step.
        damped = -1 if failed_at == len(curvature) else np.arange(len(curvature))
        curvature[damped, damped] += damping
        factor, failed_at = dpotrf(curvature, clean=False)
        damping *= 10
    step = dpotrs(factor, here.gradient)[0]
    excess = min(max(step[-1], least), most) - step[-1]
    if excess:  # Hold the last element at its bound, and let the others adapt.
        response = dpotrs(factor, np.eye(1, len(step), len(step) - 1)[0])[0]
        step += response * excess / response[-1]
    return step
