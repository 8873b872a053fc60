"""The one scale on which leagues, and teams that have no league, are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.linalg import blas

MOST_CORRELATED = 448
"""Beyond this many entries, the longest idle loses its covariances, which bounds a match's cost."""

_GROWTH = 32


class ReadingTerm(Protocol):
    """One independent part of a reading."""

    mean: float
    variance: float

    def absorb(self, pull: float, precision: float) -> None:
        """Take a Kalman step, given the reading's surprise over its variance, and 1 over that."""


def observe(
    terms: Sequence[ReadingTerm], value: float, noise: float, limit: float = np.inf
) -> None:
    """Learn from `value = sum(terms) + error`. A surprise counts for at most `limit`.

    The terms are taken to stay independent, as in assumed-density filtering.
    """
    precision = 1 / (noise + sum(term.variance for term in terms))
    surprise = value - sum(term.mean for term in terms)
    if limit < np.inf:
        surprise = limit * np.tanh(surprise / limit)
    for term in terms:
        term.absorb(surprise * precision, precision)


@dataclass(eq=False)
class RandomWalk:
    """A number that takes random steps, as believed on `day`."""

    mean: float
    variance: float
    drift: float = 0
    """The standard deviation of a year's steps."""
    day: int = 0

    def steps_until(self, day: int) -> float:
        """The variance that is added between `self.day` and `day`."""
        return self.drift**2 * max(day - self.day, 0) / 365

    def on(self, day: int) -> "RandomWalk":
        """Move on to `day`."""
        self.variance += self.steps_until(day)
        self.day = day
        return self

    def absorb(self, pull: float, precision: float) -> None:
        self.mean += self.variance * pull
        self.variance -= self.variance**2 * precision


class Scale:
    """A Kalman filter over numbered entries that take random steps, changed in place.

    Readings show only differences. The covariances carry them further: when a league beats
    another, every league that it was measured against moves too.
    """

    def __init__(self) -> None:
        self._walks: list[RandomWalk] = []
        """For each entry. The mean and variance are current only while it has no slot."""
        self._parents: list[int] = []
        self._slots: dict[int, int] = {}
        """The entries in the arrays below, longest idle first."""
        self._mean, self._covariance = np.zeros(0), np.zeros((0, 0), order="F")

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib hands large arrays to its workers read-only, and these are changed in place.
        vars(self).update(state)
        self._mean, self._covariance = np.array(self._mean), np.array(self._covariance, order="F")

    def add(self, walk: RandomWalk, on_top_of: int | None = None) -> int:
        """Number a new entry, which is `walk` plus the entry `on_top_of`, if there is one."""
        entry = len(self._walks)
        self._walks.append(walk)
        self._parents.append(entry)
        if on_top_of is not None:
            base, slot = self._slot(on_top_of, walk.day), self._slot(entry, walk.day)
            self._mean[slot] += self._mean[base]
            self._covariance[slot] += self._covariance[base]
            self._covariance[:, slot] += self._covariance[:, base]
            self._parents[entry] = self.group(on_top_of)
        return entry

    def mean(self, entry: int) -> float:
        slot = self._slots.get(entry)
        return self._walks[entry].mean if slot is None else self._mean.item(slot)

    def group(self, entry: int) -> int:
        """A number that all the entries linked to this one share."""
        while (parent := self._parents[entry]) != entry:
            self._parents[entry] = self._parents[parent]
            entry = parent
        return entry

    def difference(self, first: int, second: int, day: int, weight: float = 1) -> ReadingTerm:
        """`weight * (first - second)` on `day`, to be observed at once. This links the two."""
        self._parents[self.group(first)] = self.group(second)
        i, j = self._slot(first, day), self._slot(second, day)
        shared = weight * (self._covariance[:, i] - self._covariance[:, j])
        mean = weight * (self._mean.item(i) - self._mean.item(j))
        variance = weight * (shared.item(i) - shared.item(j))
        return Combination(mean, variance, shared, self._mean, self._covariance)

    def covariance(self, entries: np.ndarray, days: np.ndarray) -> np.ndarray:
        """Between `entries`, each on its own day. An entry may be listed more than once."""
        slots, own = self._variances(entries, days)
        held = np.flatnonzero(slots >= 0)
        covariance = np.equal.outer(entries, entries) * np.minimum.outer(own, own)
        covariance[np.ix_(held, held)] += self._covariance[np.ix_(slots[held], slots[held])]
        return covariance

    def variances_from_average(self, entries: np.ndarray, day: int) -> np.ndarray:
        """The variance of each of `entries` less the average of them all."""
        distinct, positions, counts = np.unique(entries, return_inverse=True, return_counts=True)
        weights = counts / len(entries)
        slots, variances = self._variances(distinct, np.full(len(distinct), day))
        held = slots >= 0
        block = self._covariance[np.ix_(slots[held], slots[held])]
        shared = variances * weights
        shared[held] += block @ weights[held]
        variances[held] += block.diagonal()
        return (variances - 2 * shared + shared @ weights)[positions]

    def _variances(self, entries: np.ndarray, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each entry's slot or -1, and the part of its variance that the arrays do not hold."""
        slots = np.array([self._slots.get(entry, -1) for entry in entries], dtype=int)
        walks = [self._walks[entry] for entry in entries]
        steps = [walk.steps_until(day) for walk, day in zip(walks, days, strict=True)]
        return slots, np.where(slots < 0, [walk.variance for walk in walks], 0.0) + steps

    def _slot(self, entry: int, day: int) -> int:
        """The entry's place in the arrays, once it has been moved on to `day`."""
        walk, slot = self._walks[entry], self._slots.pop(entry, None)
        if slot is None:
            slot = self._free_slot()
            self._mean[slot], self._covariance[slot, slot] = walk.mean, walk.variance
        self._slots[entry] = slot
        # Steps are independent of everything else, so they can wait until the entry is read.
        self._covariance[slot, slot] += walk.steps_until(day)
        walk.day = day
        return slot

    def _free_slot(self) -> int:
        slot = len(self._slots)
        if slot >= MOST_CORRELATED:
            idle = next(iter(self._slots))
            slot, walk = self._slots.pop(idle), self._walks[idle]
            walk.mean, walk.variance = self._mean.item(slot), self._covariance.item(slot, slot)
            self._covariance[slot] = self._covariance[:, slot] = 0
        elif slot == len(self._mean):
            self._mean = np.pad(self._mean, (0, _GROWTH))
            self._covariance = np.asfortranarray(np.pad(self._covariance, (0, _GROWTH)))
        return slot


@dataclass(eq=False)
class Combination:
    """A weighted sum of a filter's state, as a `ReadingTerm`. It changes the arrays in place."""

    mean: float
    variance: float
    shared: np.ndarray
    """Its covariance with the state."""
    state: np.ndarray
    covariance: np.ndarray

    def absorb(self, pull: float, precision: float) -> None:
        self.state += pull * self.shared
        # The matrix is symmetric, so either order of its memory will do for BLAS.
        columns = self.covariance if self.covariance.flags.f_contiguous else self.covariance.T
        blas.dger(-precision, self.shared, self.shared, a=columns, overwrite_a=True)
