"""A weighted likelihood of matches as a function of the clubs' strengths."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pitchcast.models.paired.newton import Expansion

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

    def __call__(self, parameters: np.ndarray) -> Expansion:
        design = self.design
        strengths, shared = design.split(parameters)
        home, away = (strengths.take(side, axis=1) for side in self.clubs)
        each = self.family(design.predictors(home, away, shared, self.neutral), self.goals)

        # All meetings of a pair have the same predictors, so the chain rule is applied to tables
        # of pairs, and no matrix of matches by parameters is ever built.
        count, size = strengths.shape[1], len(design.shared)
        pairs = self.clubs[0] * count + self.clubs[1]

        def by_pair(values: np.ndarray) -> np.ndarray:
            return np.bincount(pairs, values * self.weights, count**2).reshape(count, count)

        slopes = np.array([by_pair(values) for values in each.gradient])
        curvatures = np.empty((size, size, count, count))
        for row in range(size):
            for column in range(row + 1):
                curvatures[row, column] = curvatures[column, row] = by_pair(
                    each.hessian[row, column]
                )
        total = Expansion(
            each.value @ self.weights, self._gradient(slopes), self._hessian(curvatures)
        )
        if self.neutral.any():
            self._correct_for_neutral(total, each, count)
        return total

    def _correct_for_neutral(self, total: Expansion, each: Expansion, count: int) -> None:
        """The tables of pairs count every match as at home. Only the shared terms are affected."""
        design, size = self.design, self.design.kinds * count
        weights, change = self.weights * self.neutral, design.neutral - design.shared
        curvatures = each.hessian * weights
        at_home, visiting = (
            np.array([[np.bincount(side, values, count) for values in row] for row in curvatures])
            for side in self.clubs
        )
        mixed = _sandwich(change, at_home, design.home) + _sandwich(change, visiting, design.away)
        summed = at_home.sum(axis=2)
        total.gradient[size:] += change.T @ each.gradient @ weights
        total.hessian[size:, :size] += mixed.reshape(-1, size)
        total.hessian[:size, size:] = total.hessian[size:, :size].T
        total.hessian[size:, size:] += (
            design.neutral.T @ summed @ design.neutral - design.shared.T @ summed @ design.shared
        )

    def _gradient(self, slopes: np.ndarray) -> np.ndarray:
        at_home, away = _by_club(slopes)
        strengths = self.design.home.T @ at_home + self.design.away.T @ away
        return np.append(strengths, self.design.shared.T @ at_home.sum(axis=1))

    def _hessian(self, curvatures: np.ndarray) -> np.ndarray:
        home, away, shared = self.design.home, self.design.away, self.design.shared
        kinds, count = self.design.kinds, curvatures.shape[-1]
        at_home, visiting = _by_club(curvatures)
        size = kinds * count

        opponents = _sandwich(home, curvatures, away).transpose(0, 2, 1, 3).reshape(size, size)
        hessian = np.empty((size + shared.shape[1],) * 2)
        np.add(opponents, opponents.T, out=hessian[:size, :size])
        own = _sandwich(home, at_home, home) + _sandwich(away, visiting, away)
        positions = np.arange(size).reshape(kinds, count)
        hessian[positions[:, None], positions] += own
        mixed = _sandwich(shared, at_home, home) + _sandwich(shared, visiting, away)
        hessian[size:, :size] = mixed.reshape(shared.shape[1], size)
        hessian[:size, size:] = hessian[size:, :size].T
        hessian[size:, size:] = shared.T @ at_home.sum(axis=2) @ shared
        return hessian


def _by_club(tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sums of tables of pairs for each home club, and for each away club."""
    ones = np.ones(tables.shape[-1])  # A product is several times faster than `sum` here.
    return tables @ ones, ones @ tables


def _sandwich(left: np.ndarray, stack: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left.T @ stack @ right` over the first two axes of `stack`."""
    both = left.T[:, None, :, None] * right.T[None, :, None, :]
    rows, columns, size = len(both), both.shape[1], len(stack) ** 2
    product = both.reshape(-1, size) @ stack.reshape(size, stack[0, 0].size)
    return product.reshape(rows, columns, *stack.shape[2:])
