"""A weighted likelihood of matches as a function of the clubs' strengths."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pitchcast.models.paired.hessian import AllPairs, Hessian, PlayedPairs
from pitchcast.models.paired.newton import Expansion

MOST_DENSE_STRENGTHS = 300
"""Up to here, factorising a dense Hessian is quicker than iterating on a sparse one."""

Family = Callable[[np.ndarray, np.ndarray], Expansion]
"""From predictors and goals to each match's log-probability and its derivatives by the
predictors. Matches run along the last axis."""


@dataclass(frozen=True, eq=False)
class Design:
    """Predictors as `home @ home strengths + away @ away strengths + shared @ shared terms`.

    Each matrix has a row for each predictor. A club may have several kinds of strength.
    """

    home: np.ndarray
    away: np.ndarray
    shared: np.ndarray
    neutral: np.ndarray
    """What takes the place of `shared` on neutral ground."""

    @property
    def kinds(self) -> int:
        return self.home.shape[1]

    def predictors(
        self, home: np.ndarray, away: np.ndarray, shared: np.ndarray, neutral: np.ndarray
    ) -> np.ndarray:
        terms = (self.shared @ shared)[:, None]
        if neutral.any():
            terms = np.where(neutral, (self.neutral @ shared)[:, None], terms)
        return self.home @ home + self.away @ away + terms

    def split(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Strengths, shape (kinds, clubs), and the shared terms that follow them."""
        count = self.shared.shape[1]
        return parameters[:-count].reshape(self.kinds, -1), parameters[-count:]


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The weighted log-likelihood of matches between clubs numbered from 0."""

    family: Family
    design: Design
    clubs: np.ndarray
    goals: np.ndarray
    weights: np.ndarray
    neutral: np.ndarray

    def __call__(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, Hessian]:
        """The value, the gradient and the Hessian."""
        design, pairs = self.design, self._pairs
        strengths, shared = design.split(parameters)
        home, away = (strengths.take(side, axis=1) for side in self.clubs)
        each = self.family(design.predictors(home, away, shared, self.neutral), self.goals)

        # All meetings of a pair have the same predictors, so the chain rule is applied to sums
        # for each pair, and no matrix of matches by parameters is ever built.
        size = len(design.shared)
        slopes = np.array([pairs.sum(values * self.weights) for values in each.gradient])
        curvatures = np.empty((size, size, pairs.size))
        for row in range(size):
            for column in range(row + 1):
                summed = pairs.sum(each.hessian[row, column] * self.weights)
                curvatures[row, column] = curvatures[column, row] = summed
        gradient, hessian = self._gradient(slopes), self._hessian(curvatures)
        if self.neutral.any():
            self._correct_for_neutral(gradient, hessian, each)
        return each.value @ self.weights, gradient, hessian

    @cached_property
    def _pairs(self) -> AllPairs:
        count = int(self.clubs.max(initial=-1)) + 1
        is_small = self.design.kinds * count <= MOST_DENSE_STRENGTHS
        return (AllPairs if is_small else PlayedPairs)(self.clubs, count)

    def _correct_for_neutral(self, gradient: np.ndarray, hessian: Hessian, each: Expansion) -> None:
        """The sums for pairs count every match as at home. Only the shared terms are affected."""
        design, count, rows = self.design, self._pairs.count, np.flatnonzero(self.neutral)
        weights, change = self.weights[rows], design.neutral - design.shared
        curvatures = each.hessian.take(rows, axis=2) * weights
        at_home, visiting = (
            np.array([[np.bincount(side, values, count) for values in row] for row in curvatures])
            for side in self.clubs.take(rows, axis=1)
        )
        mixed = _sandwich(change, at_home, design.home) + _sandwich(change, visiting, design.away)
        summed = at_home.sum(axis=2)
        gradient[design.kinds * count :] += change.T @ each.gradient.take(rows, axis=1) @ weights
        hessian.mixed[:] += mixed.reshape(hessian.mixed.shape)
        hessian.shared[:] += (
            design.neutral.T @ summed @ design.neutral - design.shared.T @ summed @ design.shared
        )

    def _gradient(self, slopes: np.ndarray) -> np.ndarray:
        at_home, away = self._pairs.by_club(slopes)
        strengths = self.design.home.T @ at_home + self.design.away.T @ away
        return np.append(strengths, self.design.shared.T @ at_home.sum(axis=1))

    def _hessian(self, curvatures: np.ndarray) -> Hessian:
        home, away, shared = self.design.home, self.design.away, self.design.shared
        at_home, visiting = self._pairs.by_club(curvatures)
        mixed = _sandwich(shared, at_home, home) + _sandwich(shared, visiting, away)
        return Hessian(
            opponents=self._pairs.matrix(_sandwich(home, curvatures, away)),
            own=_sandwich(home, at_home, home) + _sandwich(away, visiting, away),
            mixed=mixed.reshape(len(mixed), -1),
            shared=shared.T @ at_home.sum(axis=2) @ shared,
        )


def _sandwich(left: np.ndarray, stack: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left.T @ stack @ right` over the first two axes of `stack`."""
    both = left.T[:, None, :, None] * right.T[None, :, None, :]
    rows, columns, size = len(both), both.shape[1], len(stack) ** 2
    product = both.reshape(-1, size) @ stack.reshape(size, stack[0, 0].size)
    return product.reshape(rows, columns, *stack.shape[2:])
