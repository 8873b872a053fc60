"""The second derivatives of a likelihood of matches, kept in blocks, and the pairs behind them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array


class AllPairs:
    """Sums over matches for every pair of clubs, as (home, away) tables. Quickest for few clubs.

    `clubs` has the home and the away club of each match, numbered below `count`.
    """

    def __init__(self, clubs: np.ndarray, count: int) -> None:
        self.count = count
        self.of_match = clubs[0] * count + clubs[1]
        self.size = count**2

    def sum(self, values: np.ndarray) -> np.ndarray:
        """From a value for each match to one for each pair."""
        return np.bincount(self.of_match, values, self.size)

    def by_club(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From pairs, on the last axis, to sums for each home club and for each away club."""
        tables = values.reshape(*values.shape[:-1], self.count, self.count)
        ones = np.ones(self.count)  # A product is several times faster than `sum` here.
        return tables @ ones, ones @ tables

    def matrix(self, blocks: np.ndarray) -> np.ndarray:
        """From (kinds, kinds, pairs) to a matrix of home strengths by away strengths."""
        kinds, count = len(blocks), self.count
        tables = blocks.reshape(kinds, kinds, count, count)
        return tables.transpose(0, 2, 1, 3).reshape(kinds * count, kinds * count)


class PlayedPairs(AllPairs):
    """The same sums for only the pairs that have met, so that many clubs need no square table."""

    def __init__(self, clubs: np.ndarray, count: int) -> None:
        super().__init__(clubs, count)
        played, self.of_match = np.unique(self.of_match, return_inverse=True)
        self.size = len(played)
        self.home, self.away = np.divmod(played, count)
        ones, starts = np.ones(self.size), np.arange(self.size + 1)
        self._sides = [
            csc_array((ones, side, starts), (count, self.size)) for side in (self.home, self.away)
        ]

    def by_club(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns = np.ascontiguousarray(values.reshape(-1, self.size).T)
        home, away = ((side @ columns).T.reshape(*values.shape[:-1], -1) for side in self._sides)
        return home, away

    def matrix(self, blocks: np.ndarray) -> csr_array:
        kinds, size = len(blocks), len(blocks) * self.count
        columns = np.stack([self.away + kind * self.count for kind in range(kinds)], axis=1)
        row_lengths = np.tile(kinds * np.bincount(self.home, minlength=self.count), kinds)
        values = np.stack(list(blocks.swapaxes(0, 1)), axis=2).ravel()
        starts = np.append(0, row_lengths.cumsum())
        return csr_array((values, np.tile(columns.ravel(), kinds), starts), (size, size))


@dataclass(frozen=True, eq=False)
class Hessian:
    """A symmetric matrix over the strengths, kind by kind, and then the shared terms."""

    opponents: np.ndarray | csr_array
    """Home strengths by away strengths. The matrix holds this and its transpose."""
    own: np.ndarray
    """Each club with itself, shape (kinds, kinds, clubs)."""
    mixed: np.ndarray
    """Shared terms by strengths."""
    shared: np.ndarray

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        strengths, shared = vector[: -len(self.shared)], vector[-len(self.shared) :]
        own = (self.own * strengths.reshape(len(self.own), -1)).sum(axis=1).ravel()
        opponents = self.opponents @ strengths + self._transposed @ strengths
        return np.concatenate(
            [own + opponents + shared @ self.mixed, self.mixed @ strengths + self.shared @ shared]
        )

    @cached_property
    def _transposed(self) -> np.ndarray | csc_array:
        return self.opponents.T

    def dense(self) -> np.ndarray:
        terms, size = self.mixed.shape
        opponents = self.opponents
        if isinstance(opponents, csr_array):
            opponents = opponents.toarray()
        matrix = np.empty((size + terms, size + terms))
        np.add(opponents, opponents.T, out=matrix[:size, :size])
        positions = np.arange(size).reshape(len(self.own), -1)
        matrix[positions[:, None], positions] += self.own
        matrix[size:, :size], matrix[:size, size:] = self.mixed, self.mixed.T
        matrix[size:, size:] = self.shared
        return matrix

    def grouped(self, groups: csr_array) -> "Hessian":
        """The Hessian when groups of clubs move as one. `groups` is 1 at (group, strength)."""
        kinds, count = self.own.shape[1:]
        of_clubs = groups[: groups.shape[0] // kinds, :count]
        own = (of_clubs @ self.own.reshape(-1, count).T).T.reshape(kinds, kinds, -1)
        opponents = groups @ self.opponents @ groups.T
        return Hessian(opponents, own, (groups @ self.mixed.T).T, self.shared)
