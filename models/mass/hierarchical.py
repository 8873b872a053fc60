"""A two-level Bayesian linear regression, fitted by Gibbs sampling."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.base import BaseEstimator

_NOISE_PRIOR_FREEDOM = 3
_THETA_PRIOR_PRECISION = 0.01


class Draws(NamedTuple):
    """Values of the parameters. In a fitted model, each has two leading axes: chain and draw."""

    beta: np.ndarray
    """Units by covariates."""
    tau: np.ndarray
    """The noise variance of each unit."""
    theta: np.ndarray
    """Covariates by traits."""
    v_beta: np.ndarray
    """Covariates by covariates: how units differ beyond their traits."""


class HierarchicalRegression(BaseEstimator):
    """A regression for each unit, whose coefficients are regressed on the units' traits.

        y_it = x_it' beta_i + N(0, tau_i)       tau_i ~ 3 var(y_i) / chi^2(3)
        beta_i = Theta z_i + N(0, V_beta)       vec(Theta) ~ N(0, 100 I kron V_beta)
        V_beta ~ InverseWishart(nu, nu prior_scale I)

    This is the model of Tsuchida & Yadohisa (2017), whose `prior_scale` is 1. With p covariates we
    take nu = p + 3, because their value leaves the prior improper when p is large.

    `collapse` starts each sweep by drawing Theta with the betas integrated out. The posterior is
    the same, but coefficients that no data inform mix far sooner. The first half of each chain is
    discarded, and the rest is `draws_`.
    """

    def __init__(
        self,
        *,
        chains: int = 4,
        sweeps: int = 2000,
        prior_scale: float = 1.0,
        collapse: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.chains = chains
        self.sweeps = sweeps
        self.prior_scale = prior_scale
        self.collapse = collapse
        self.random_state = random_state

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        units: ArrayLike,
        traits: ArrayLike,
        after_chain: Callable[[], None] = lambda: None,
    ) -> Self:
        """Sample the posterior. `units` gives each row of `x` and `y` its row of `traits`."""
        data = _Moments.of(
            np.asarray(x, float), np.asarray(y, float), np.asarray(units), np.asarray(traits, float)
        )
        chains = []
        for rng in np.random.default_rng(self.random_state).spawn(self.chains):
            kept = islice(self._chain(data, rng), self.sweeps // 2, self.sweeps)
            chains.append([np.stack(values) for values in zip(*kept, strict=True)])
            after_chain()
        self.draws_ = Draws(*(np.stack(values) for values in zip(*chains, strict=True)))
        return self

    def _chain(self, data: "_Moments", rng: np.random.Generator) -> Iterator[Draws]:
        covariates = data.xy.shape[1]
        # Starts far apart, so that R-hat can reveal chains that have not met.
        tau = data.variance * rng.lognormal(size=len(data.traits))
        theta = rng.normal(scale=3, size=(covariates, data.traits.shape[1]))
        pooling = np.eye(covariates) * rng.lognormal() / self.prior_scale
        while True:
            precision = data.xx / tau[:, None, None] + pooling
            covariance = np.linalg.inv(precision)
            evidence = data.xy / tau[:, None]
            if self.collapse:
                theta = _draw_marginal_theta(data.traits, pooling, covariance, evidence, rng)
            noise = _apply(np.linalg.cholesky(precision), rng.standard_normal(evidence.shape))
            beta = _apply(covariance, evidence + data.traits @ theta.T @ pooling + noise)
            tau = _draw_tau(data, beta, rng)
            theta, v_beta = _draw_second_level(data.traits, beta, self.prior_scale, rng)
            pooling = np.linalg.inv(v_beta)
            yield Draws(beta, tau, theta, v_beta)


@dataclass(frozen=True)
class _Moments:
    """All that a sweep needs of each unit, so that its cost is the same for any number of rows."""

    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray
    rows: np.ndarray
    variance: np.ndarray
    traits: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, units: np.ndarray, traits: np.ndarray) -> Self:
        if x.ndim != 2 or traits.ndim != 2 or not y.shape == units.shape == x.shape[:1]:
            raise ValueError(
                "Expected x and traits as matrices, and a y and a unit for each row of x, but got "
                f"x {x.shape}, y {y.shape}, units {units.shape} and traits {traits.shape}."
            )
        if not all(np.isfinite(values).all() for values in (x, y, traits)):
            raise ValueError("Expected finite x, y and traits, but got NaN or infinity.")
        if not np.isin(units, range(len(traits))).all():
            raise ValueError(f"Expected units to be rows of traits, from 0 to {len(traits) - 1}.")
        parts = [(x[units == unit], y[units == unit]) for unit in range(len(traits))]
        return cls(
            xx=np.array([x.T @ x for x, _ in parts]),
            xy=np.array([x.T @ y for x, y in parts]),
            yy=np.array([y @ y for _, y in parts]),
            rows=np.array([len(y) for _, y in parts]),
            variance=np.array([y.var(ddof=1) if len(set(y)) > 1 else 1.0 for _, y in parts]),
            traits=traits,
        )


def _apply(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]


def _draw_marginal_theta(
    traits: np.ndarray,
    pooling: np.ndarray,
    covariance: np.ndarray,
    evidence: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Theta given only tau and V_beta, whose inverse is `pooling`."""
    k, p = traits.shape[1], len(pooling)
    shrinkage = pooling @ covariance
    pairs = traits[:, :, None] * traits[:, None, :]
    blocks = np.tensordot(pairs, pooling - shrinkage @ pooling, axes=(0, 0))
    blocks[range(k), range(k)] += _THETA_PRIOR_PRECISION * pooling
    root = np.linalg.cholesky(blocks.transpose(0, 2, 1, 3).reshape(k * p, k * p))
    pull = (traits.T @ _apply(shrinkage, evidence)).ravel()
    stacked = linalg.cho_solve((root, True), pull + root @ rng.standard_normal(k * p))
    return stacked.reshape(k, p).T


def _draw_tau(data: _Moments, beta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    squared_error = data.yy + (beta * (_apply(data.xx, beta) - 2 * data.xy)).sum(axis=1)
    spread = _NOISE_PRIOR_FREEDOM * data.variance + squared_error
    return spread / rng.chisquare(_NOISE_PRIOR_FREEDOM + data.rows)


def _draw_second_level(
    traits: np.ndarray, beta: np.ndarray, prior_scale: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Theta and V_beta given the betas: a conjugate multivariate regression."""
    (n, k), p = traits.shape, beta.shape[1]
    spread = np.linalg.inv(traits.T @ traits + _THETA_PRIOR_PRECISION * np.eye(k))
    centre = beta.T @ traits @ spread
    residual = beta - traits @ centre.T
    scatter = residual.T @ residual + _THETA_PRIOR_PRECISION * centre @ centre.T
    freedom = p + 3
    # For whole degrees of freedom, a standard Wishart is the scatter of that many normal vectors.
    normals = rng.standard_normal((freedom + n, p))
    scale_root = np.linalg.cholesky(freedom * prior_scale * np.eye(p) + scatter)
    root = np.linalg.solve(np.linalg.cholesky(normals.T @ normals), scale_root.T).T
    theta = centre + root @ rng.standard_normal((p, k)) @ np.linalg.cholesky(spread).T
    return theta, root @ root.T
