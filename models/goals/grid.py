"""The probability of every score, from which each market is read."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

GOALS = np.arange(21)
"""The goal counts that a grid covers. At five expected goals, more have a chance of 1e-7."""

_LOG_FACTORIALS = np.log(np.maximum(GOALS, 1)).cumsum()
_MARGINS = GOALS[:, None] - GOALS
_TOTALS = GOALS[:, None] + GOALS
_OUTCOMES = np.array([_MARGINS > 0, _MARGINS == 0, _MARGINS < 0])


def poisson_masses(rates: ArrayLike) -> np.ndarray:
    """The Poisson probability of each count in `GOALS`, one row for each rate."""
    column = np.maximum(np.asarray(rates, dtype=float).reshape(-1, 1), 1e-12)
    return np.exp(GOALS * np.log(column) - column - _LOG_FACTORIALS)


@dataclass(frozen=True, eq=False)
class ScoreGrid:
    """`probabilities[fixture, home goals, away goals]`. Each method answers for every fixture."""

    probabilities: np.ndarray

    @classmethod
    def scaled(cls, weights: np.ndarray) -> Self:
        """The grid in proportion to `weights`."""
        return cls(weights / weights.sum(axis=(1, 2), keepdims=True))

    @classmethod
    def independent(cls, home_masses: np.ndarray, away_masses: np.ndarray) -> Self:
        """The grid of two independent goal counts, each given as rows of masses over `GOALS`."""
        return cls.scaled(home_masses[:, :, None] * away_masses[:, None, :])

    @classmethod
    def poisson(cls, home_rates: ArrayLike, away_rates: ArrayLike, rho: ArrayLike = 0.0) -> Self:
        """Poisson goals, with the low-score correction of Dixon and Coles (1997).

        A negative `rho` moves probability from 1-0 and 0-1 to 0-0 and 1-1. Where that would
        leave a score with none, the fixture gets the strongest correction that does not.
        """
        cells = cls.independent(poisson_masses(home_rates), poisson_masses(away_rates))
        low = cells.probabilities[:, :2, :2]
        # Each of the four corrections comes to the same mass, so the margins stay Poisson.
        moved = np.clip(
            -np.asarray(rho) * low[:, 1, 1],
            -0.99 * np.minimum(low[:, 0, 0], low[:, 1, 1]),
            0.99 * np.minimum(low[:, 0, 1], low[:, 1, 0]),
        )
        low += moved[:, None, None] * np.array([[1, -1], [-1, 1]])
        return cells

    def outcomes(self) -> np.ndarray:
        """Probabilities of home, draw and away, shape (fixtures, 3)."""
        return self._expect(_OUTCOMES)

    def expected_goals(self) -> np.ndarray:
        """Mean goals of the home and the away side, shape (fixtures, 2)."""
        return self._expect(np.array(np.meshgrid(GOALS, GOALS, indexing="ij")))

    def exact(self, home_goals: int, away_goals: int) -> np.ndarray:
        """The probability of one score."""
        return self._expect(np.outer(home_goals == GOALS, away_goals == GOALS))

    def over(self, line: float) -> np.ndarray:
        """The probability of more than `line` goals in all.

        A quarter line such as 2.75 is two bets, so it gives the three shares of `asian_total`.
        """
        return self.asian_total(line) if _is_quarter(line) else self._expect(line < _TOTALS)

    def under(self, line: float) -> np.ndarray:
        """The probability of fewer than `line` goals in all. A quarter line is as for `over`."""
        if _is_quarter(line):
            return self.asian_total(line)[:, ::-1]
        return self._expect(line > _TOTALS)

    def asian_total(self, line: float) -> np.ndarray:
        """The shares of a stake on over `line` that win, push and lose, shape (fixtures, 3)."""
        return self._settled(_TOTALS, -line)

    def both_score(self) -> np.ndarray:
        """The probability that both teams score."""
        return self._expect(np.outer(GOALS > 0, GOALS > 0))

    def asian_handicap(self, line: float) -> np.ndarray:
        """Expected shares of a stake on the home side that win, push and lose, shape (fixtures, 3).

        `line` is added to the home goals. A quarter line such as -0.75 splits the stake between
        its neighbours, -0.5 and -1.
        """
        return self._settled(_MARGINS, line)

    def likeliest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The `count` likeliest scores of each fixture, likeliest first.

        Returns home and away goals, shape (fixtures, count, 2), and their probabilities, shape
        (fixtures, count).
        """
        flat = self.probabilities.reshape(-1, _TOTALS.size)
        cells = np.argsort(-flat, axis=1, kind="stable")[:, :count]
        return np.dstack(np.divmod(cells, len(GOALS))), np.take_along_axis(flat, cells, axis=1)

    def with_outcomes(self, probabilities: ArrayLike) -> Self:
        """This grid with its home wins, draws and away wins rescaled to `probabilities`."""
        factors = np.asarray(probabilities, dtype=float) / self.outcomes()
        return type(self)(self.probabilities * factors[:, _OUTCOMES.argmax(axis=0)])

    def _settled(self, counts: np.ndarray, line: float) -> np.ndarray:
        """Win, push and lose for a bet that `counts + line` is positive."""
        if line * 4 % 1:
            raise ValueError(f"An Asian line is a multiple of 0.25, not {abs(line)}")
        halves = np.array([np.floor(2 * line), np.ceil(2 * line)]) / 2
        margins = counts + halves[:, None, None]
        return self._expect(np.array([margins > 0, margins == 0, margins < 0]).mean(axis=1))

    def _expect(self, values: np.ndarray) -> np.ndarray:
        """The mean of a function of the score, given as one table or a stack of tables."""
        return np.tensordot(self.probabilities, values, axes=([1, 2], [-2, -1]))


def _is_quarter(line: float) -> bool:
    return line % 0.5 == 0.25
