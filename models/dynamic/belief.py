"""A multivariate normal belief, and the steps of a Kalman filter on it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack


@dataclass(frozen=True, eq=False)
class Belief:
    """Each step returns a new belief, so looking ahead never disturbs the filter."""

    mean: np.ndarray
    covariance: np.ndarray

    def aged(self, kept: np.ndarray, variance: np.ndarray) -> "Belief":
        """The belief about `kept * x`, plus independent noise of `variance`."""
        covariance = self.covariance * kept
        covariance *= kept[:, None]
        covariance.flat[:: len(kept) + 1] += variance
        return Belief(self.mean * kept, covariance)

    def mapped(self, matrix: np.ndarray) -> "Belief":
        """The belief about `matrix @ x`."""
        return Belief(matrix @ self.mean, matrix @ self.covariance @ matrix.T)

    def moved(self, step: np.ndarray) -> "Belief":
        """The belief about `x + step`."""
        return Belief(self.mean + step, self.covariance)

    def extended(self, other: "Belief", link: np.ndarray) -> "Belief":
        """The belief about x and `link @ x + y`, where y is independent and follows `other`."""
        shared = link @ self.covariance
        size = len(self.mean)
        covariance = np.empty((size + len(link),) * 2)
        covariance[:size, :size] = self.covariance
        covariance[size:, :size], covariance[:size, size:] = shared, shared.T
        covariance[size:, size:] = shared @ link.T + other.covariance
        return Belief(np.concatenate([self.mean, link @ self.mean + other.mean]), covariance)

    def updated(self, design: np.ndarray, values: np.ndarray, noise: np.ndarray) -> "Belief":
        """The posterior after seeing `values = design @ x + error`, with variances `noise`."""
        shared = design @ self.covariance
        spread = shared @ design.T
        spread.flat[:: len(noise) + 1] += noise
        # Called directly: on matrices this small, scipy's checks cost more than the algebra.
        root, _ = lapack.dpotrf(spread, lower=True)
        gain = blas.dtrsm(1.0, root, shared, lower=True)
        surprise = blas.dtrsv(root, values - design @ self.mean, lower=True)
        return Belief(self.mean + surprise @ gain, self.covariance - gain.T @ gain)
