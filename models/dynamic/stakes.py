"""How much a club has left to play for, read from the table."""

from dataclasses import dataclass
from typing import Self

import numpy as np

LINES = {1: 0.37, 2: 0.13, 4: 0.09, -3: 0.25, -2: 0.13}
"""Supremacy gained in the last round by a club level with a line under this many places.

Negative places count from the bottom. The lines are where titles, promotion, European places and
relegation are usually decided, so they need no knowledge of a league's rules.
"""

REACH = 2.1
"""A line is within reach at about this many points, times the root of the matches left."""

FADING = 0.105
"""The rate at which stakes shrink with each further match left."""

_FEWEST_CLUBS = 8
_USUAL_POINTS, _USUAL_MATCHES = 1.37, 15
"""A club's points per match are projected as if it had begun with this record."""


@dataclass(frozen=True, eq=False)
class Table:
    """Points and matches played, for each club's slot."""

    points: np.ndarray
    played: np.ndarray
    meetings: float = 2
    """How often each pair of clubs is expected to meet in the season."""

    @classmethod
    def empty(cls, meetings: float = 2) -> Self:
        return cls(np.zeros(0), np.zeros(0), meetings)

    def next_season(self) -> "Table":
        """An empty table, for a season as long as this one and at least home and away."""
        return Table.empty(max(2, float(np.median(self.played)) / (len(self.played) - 1)))

    def after(self, slots: np.ndarray, points: np.ndarray) -> "Table":
        """With `points` earned by the clubs in `slots`, one match for each entry."""
        size = len(self.points)
        earned = np.bincount(slots.ravel(), points.ravel(), minlength=size)
        played = np.bincount(slots.ravel(), minlength=size).astype(float)
        earned[:size] += self.points
        played[:size] += self.played
        return Table(earned, played, self.meetings)

    def stakes(self, clubs: int) -> np.ndarray:
        """The supremacy that each of `clubs` slots gains from what it has to play for."""
        stakes = np.zeros(clubs)
        size = len(self.points)
        if size < _FEWEST_CLUBS:
            return stakes
        left = np.maximum(round(self.meetings * (size - 1)) - self.played, 0)
        rate = (self.points + _USUAL_POINTS * _USUAL_MATCHES) / (self.played + _USUAL_MATCHES)
        projected = (self.points + left * rate)[:, None]
        ranked = np.sort(projected[:, 0])[::-1]
        places = np.array(list(LINES))
        above, below = ranked[places - 1], ranked[places]
        margins = projected - np.where(projected >= above, below, above)
        nearness = np.exp(-0.5 * (margins / REACH) ** 2 / np.maximum(left, 1)[:, None])
        stakes[:size] = nearness @ list(LINES.values()) * np.exp(FADING * (1 - left)) * (left > 0)
        return stakes
