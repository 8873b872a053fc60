"""The log-probability of a score in each family, with its derivatives.

The predictors are the two log rates, then the family's shape if it has one. Below, `rate` is a
side's rate and `y` its goals. Log-factorials are left out, since they move no estimate.
"""

import numpy as np

from pitchcast.models.paired.newton import Expansion


def poisson(predictors: np.ndarray, goals: np.ndarray) -> Expansion:
    """P(y) = rate^y exp(-rate) / y! for each side. Any derivatives by a shape are left at 0."""
    rates = np.exp(predictors[:2])
    gradient = np.zeros_like(predictors)
    hessian = np.zeros((len(predictors), *predictors.shape))
    gradient[:2] = goals - rates
    hessian[0, 0], hessian[1, 1] = -rates
    home, away = goals * predictors[:2] - rates
    return Expansion(home + away, gradient, hessian)


def dixon_coles(predictors: np.ndarray, goals: np.ndarray) -> Expansion:
    """Poisson times tau = 1 + rho u, where u is -home rate x away rate at 0-0, the home rate at
    0-1, the away rate at 1-0, -1 at 1-1, and otherwise 0."""
    value, gradient, hessian = poisson(predictors, goals)
    home_blank, away_blank = blank = goals == 0
    sign = (goals <= 1).all(axis=0) * (1.0 - 2 * (home_blank == away_blank))
    u = sign * np.exp(home_blank * predictors[0] + away_blank * predictors[1])
    rho = predictors[2]
    tau = 1 + rho * u
    by_rho = u / tau
    gradient[:2] += blank * (rho * by_rho)
    gradient[2] = by_rho
    hessian[2, :2] = hessian[:2, 2] = mixed = blank * (by_rho / tau)
    hessian[:2, :2] += blank[:, None] * (rho * mixed)
    hessian[2, 2] = -(by_rho**2)
    return Expansion(value + np.log(tau), gradient, hessian)


def zero_inflated(predictors: np.ndarray, goals: np.ndarray) -> Expansion:
    """P(y) = w [y = 0] + (1 - w) Poisson(y) for each side."""
    rates, w = np.exp(predictors[:2]), predictors[2]
    blank = goals == 0
    poisson_zero = np.exp(-rates)
    zero = w + (1 - w) * poisson_zero
    # The chance that the goals came from the Poisson part.
    in_play = np.where(blank, 1 - w / zero, 1)
    by_w = np.where(blank, (1 - poisson_zero) / zero, -1 / (1 - w))
    return _both_sides(
        np.where(blank, np.log(zero), np.log1p(-w) + goals * predictors[:2] - rates),
        by_rate=goals - rates * in_play,
        by_shape=by_w,
        by_rate_twice=rates * in_play * (rates * (1 - in_play) - 1),
        by_both=blank * rates * poisson_zero / zero**2,
        by_shape_twice=-(by_w**2),
    )


def negative_binomial(predictors: np.ndarray, goals: np.ndarray) -> Expansion:
    """Each side has mean `rate` and variance rate (1 + a rate), `a` being the dispersion."""
    rates, a = np.exp(predictors[:2]), predictors[2].max(initial=1e-9)
    # Ratios of gamma functions lose their digits as `a` nears 0. These sums over j < y do not.
    j = np.maximum(np.arange(-1, goals.max(initial=0)), 0)
    terms = np.array([np.log1p(a * j), j / (1 + a * j), (j / (1 + a * j)) ** 2])
    logs, ratios, squares = terms.cumsum(axis=1).take(goals.astype(int), axis=1)
    spread, log_spread = 1 + a * rates, np.log1p(a * rates)
    damped, size = rates / spread, goals + 1 / a
    return _both_sides(
        logs + goals * predictors[:2] - size * log_spread,
        by_rate=(goals - rates) / spread,
        by_shape=ratios + log_spread / a**2 - size * damped,
        by_rate_twice=-damped * (1 + a * goals) / spread,
        by_both=-damped * (goals - rates) / spread,
        by_shape_twice=2 * (damped - log_spread / a) / a**2 + size * damped**2 - squares,
    )


def bivariate_poisson(predictors: np.ndarray, goals: np.ndarray) -> Expansion:
    """Each side's goals are its own Poisson count plus a common one, of rate c.

    That is Poisson x exp(-c) F(v), where v = c / (home rate x away rate) and F(v) is the sum over
    k of C(home goals, k) C(away goals, k) k! v^k.
    """
    value, gradient, hessian = poisson(predictors, goals)
    common, per_common = predictors[2], np.exp(-predictors[0] - predictors[1])
    v = common * per_common
    coefficients = [np.ones_like(v)]
    for k in range(int(goals.min(axis=0).max(initial=0))):
        coefficients.append(coefficients[-1] * (goals[0] - k) * (goals[1] - k) / (k + 1))
    total, first, second = np.zeros((3, len(v)))
    for coefficient in reversed(coefficients):  # Horner's rule, for F and two derivatives.
        total, first, second = total * v + coefficient, first * v + total, second * v + 2 * first
    slope = first / total
    bend = second / total - slope**2
    gradient[:2] -= v * slope
    gradient[2] = per_common * slope - 1
    hessian[:2, :2] += v * (slope + v * bend)
    hessian[2, :2] = hessian[:2, 2] = -per_common * (slope + v * bend)
    hessian[2, 2] = per_common**2 * bend
    return Expansion(value - common + np.log(total), gradient, hessian)


def _both_sides(
    value: np.ndarray,
    *,
    by_rate: np.ndarray,
    by_shape: np.ndarray,
    by_rate_twice: np.ndarray,
    by_both: np.ndarray,
    by_shape_twice: np.ndarray,
) -> Expansion:
    """A match's expansion from those of two independent sides that share a shape."""
    hessian = np.zeros((3, 3, value.shape[1]))
    hessian[0, 0], hessian[1, 1] = by_rate_twice
    hessian[2, :2] = hessian[:2, 2] = by_both
    hessian[2, 2] = by_shape_twice.sum(axis=0)
    return Expansion(value.sum(axis=0), np.vstack([by_rate, by_shape.sum(axis=0)]), hessian)
