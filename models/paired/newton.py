"""Newton's method, for a function whose last parameter has bounds."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs
from sklearn.exceptions import ConvergenceWarning

_LONGEST_STEP = 2.0
_MOST_STEPS = 200
_MOST_ITERATIONS = 200
# Newton's last step is below 1e-3, so this relative error in it is as small as the method's own.
_STEP_TOLERANCE = 1e-3

Solve = Callable[[np.ndarray], np.ndarray]
"""Multiplies a vector by the inverse of the curvature, which is minus the Hessian."""


class Expansion(NamedTuple):
    """A value with its first and second derivatives."""

    value: np.ndarray
    gradient: np.ndarray
    hessian: np.ndarray


class Quadratic(NamedTuple):
    """An objective near one point. `solver` is called only if a step is taken from there."""

    value: np.ndarray
    gradient: np.ndarray
    solver: Callable[[], Solve]


def maximise(
    objective: Callable[[np.ndarray], Quadratic],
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


def cholesky_solver(curvature: np.ndarray) -> Solve:
    """Factorise `curvature`, adding to its diagonal in place until it is positive definite."""
    damping = 1e-4
    factor, failed_at = dpotrf(curvature, clean=False)
    while failed_at and np.isfinite(damping):
        # A likelihood need not be concave, least of all in a last parameter that rests on its
        # bound. Then only that one is damped, so that the others keep their full step.
        damped = -1 if failed_at == len(curvature) else np.arange(len(curvature))
        curvature[damped, damped] += damping
        factor, failed_at = dpotrf(curvature, clean=False)
        damping *= 10
    return lambda vector: dpotrs(factor, vector)[0]


def conjugate_gradients(
    curvature: Callable[[np.ndarray], np.ndarray], preconditioner: Solve, vector: np.ndarray
) -> np.ndarray | None:
    """Solve `curvature(step) = vector`. None if it is not positive definite, or does not converge.

    SciPy's `cg` does not report negative curvature, and it stops on the plain residual, in which
    the shared terms outweigh the clubs. This stops on the preconditioned residual.
    """
    step, residual = np.zeros_like(vector), vector.copy()
    direction = preconditioner(residual)
    error = residual @ direction
    enough = error * _STEP_TOLERANCE**2
    for _ in range(_MOST_ITERATIONS):
        if error <= enough:
            return step
        change = curvature(direction)
        if not (bend := direction @ change) > 0:
            break
        step += error / bend * direction
        residual -= error / bend * change
        correction = preconditioner(residual)
        error, previous = residual @ correction, error
        direction = correction + error / previous * direction
    return None


def _newton_step(here: Quadratic, least: float, most: float) -> np.ndarray:
    """The step to the top of the local quadratic, with its last element from least to most."""
    solve = here.solver()
    step = solve(here.gradient)
    held = min(max(step[-1], least), most)
    if held != step[-1]:  # Hold the last element at its bound, and let the others adapt.
        last = np.eye(1, len(step), len(step) - 1)[0]
        response = solve(last)
        # Solving again for the short step keeps out an iterative solver's error in the long one.
        step = solve(here.gradient + last * (held - step[-1]) / response[-1])
        step += response * (held - step[-1]) / response[-1]
    return step
