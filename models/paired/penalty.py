"""The prior of a fit, and the equations of a Newton step on the likelihood and prior together."""

from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs
from scipy.sparse import csr_array

from pitchcast.models.paired.hessian import Hessian
from pitchcast.models.paired.newton import Solve, cholesky_solver, conjugate_gradients


@dataclass(eq=False)
class Penalty:
    """The prior precision of the parameters: the strengths, kind by kind, then the shared terms.

    A division's level moves by the mean surprise of its clubs and of one imagined club that has
    none. Putting that into the penalty spares fitting the levels as parameters.
    """

    between_kinds: np.ndarray
    """The precision of one club's strengths, shape (kinds, kinds)."""
    of_terms: np.ndarray
    divisions: np.ndarray
    """Each club's division."""
    sizes: np.ndarray
    """The number of clubs in each division."""
    _approximate: Solve | None = field(default=None, init=False)

    def shifts(self, surprises: np.ndarray) -> np.ndarray:
        """How far each division's level moves, from surprises of shape (kinds, clubs)."""
        sums = [np.bincount(self.divisions, kind, len(self.sizes)) for kind in surprises]
        return np.array(sums) / (self.sizes + 1)

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        terms = len(self.of_terms)
        surprises = vector[:-terms].reshape(len(self.between_kinds), -1)
        pull = self.between_kinds @ (surprises - self.shifts(surprises).take(self.divisions, 1))
        return np.concatenate([pull.ravel(), self.of_terms * vector[-terms:]])

    def solver(self, hessian: Hessian) -> Solve:
        """Solves `(self - hessian) @ step = vector`, by iteration if the Hessian is sparse."""

        def direct() -> Solve:
            return cholesky_solver(self._dense - hessian.dense())

        if isinstance(hessian.opponents, np.ndarray):
            return direct()
        # The Hessian changes little within a fit, so one preconditioner serves all its steps.
        self._approximate = approximate = self._approximate or self._preconditioner(hessian)
        factorised = cache(direct)

        def curvature(direction: np.ndarray) -> np.ndarray:
            return self @ direction - hessian @ direction

        def solve(vector: np.ndarray) -> np.ndarray:
            step = conjugate_gradients(curvature, approximate, vector) if approximate else None
            # Only the factorisation can damp a fit that is not concave here.
            return factorised()(vector) if step is None else step

        return solve

    def _preconditioner(self, hessian: Hessian) -> Solve | None:
        """A step for each club alone, plus one for whole divisions and the shared terms.

        Few matches link divisions, so without the second part their levels converge slowly.
        Returns None if either part is not concave.
        """
        groups, terms = self._groups(), len(self.of_terms)
        # An empty division gets the precision of one club, which keeps the matrix invertible.
        sizes = np.maximum(self.sizes, 1)
        coarse = self._matrix(np.diag(sizes / (sizes + 1))) - hessian.grouped(groups).dense()
        factor, failed = dpotrf(coarse, clean=False)
        own = self.between_kinds - hessian.own.transpose(2, 0, 1)
        try:
            np.linalg.cholesky(own)
        except np.linalg.LinAlgError:
            return None
        inverses = np.linalg.inv(own).transpose(1, 2, 0).copy()
        to_clubs = groups.T

        def approximate(vector: np.ndarray) -> np.ndarray:
            strengths = vector[:-terms]
            step = dpotrs(factor, np.concatenate([groups @ strengths, vector[-terms:]]))[0]
            alone = (inverses * strengths.reshape(len(inverses), -1)).sum(axis=1).ravel()
            return np.concatenate([alone + to_clubs @ step[:-terms], step[-terms:]])

        return None if failed else approximate

    def _groups(self) -> csr_array:
        """Sums each kind of strength over each division."""
        kinds, count = len(self.between_kinds), len(self.sizes)
        rows = (self.divisions + count * np.arange(kinds)[:, None]).ravel()
        entries = np.ones(len(rows)), (rows, np.arange(len(rows)))
        return csr_array(entries, (kinds * count, len(rows)))

    @cached_property
    def _dense(self) -> np.ndarray:
        together = self.divisions[:, None] == self.divisions
        return self._matrix(np.eye(len(together)) - together / (self.sizes + 1)[self.divisions])

    def _matrix(self, between_clubs: np.ndarray) -> np.ndarray:
        size = len(self.between_kinds) * len(between_clubs)
        precision = np.diag(np.append(np.zeros(size), self.of_terms))
        precision[:size, :size] = np.kron(self.between_kinds, between_clubs)
        return precision
