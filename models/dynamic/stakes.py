"""How much a club has left to play for, read from the table."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

_PLACES = np.array([1, 2, 4, -3, -2])
"""A line lies under this many places. Negative places count from the bottom.

The lines are where titles, promotion, European places and relegation are usually decided, so they
need no knowledge of a league's rules.
"""

_FEWEST_CLUBS = 8
_USUAL_POINTS, _USUAL_MATCHES = 1.37, 15
"""A club's points per match are projected as if it had begun with this record."""


@dataclass(frozen=True, kw_only=True)
class Stakes:
    """How much a place in the table is worth playing for."""

    gains: tuple[float, ...]
    """The supremacy gained in the last round by a club level with each line."""
    reach: float
    """A line is within reach at about this many points, times the root of the matches left."""
    fading: float
    """The rate at which stakes shrink with each further match left."""


@dataclass(frozen=True, eq=False)
class PointsTable:
    """Points and matches played in a season, for each club's slot."""

    worth: Stakes
    points: np.ndarray = field(default_factory=lambda: np.zeros(0))
    played: np.ndarray = field(default_factory=lambda: np.zeros(0))
    meetings: float = 2
    """How often each pair of clubs is expected to meet in the season."""
    met: Counter[tuple[int, ...]] = field(default_factory=Counter)
    """How often each pair of slots has met so far, the lower slot first."""
    relegated: int = 3
    """How many clubs are expected to go down."""

    def next_season(self) -> "PointsTable":
        """An empty table, for a season as long as this one and at least home and away."""
        meetings = float(np.median(self.played)) / (len(self.played) - 1)
        return PointsTable(self.worth, meetings=max(2, meetings))

    def after(self, slots: np.ndarray, points: np.ndarray, relegated: int) -> "PointsTable":
        """With `points` earned by the clubs in `slots`, one match for each entry."""
        size = len(self.points)
        earned = np.bincount(slots.ravel(), points.ravel(), minlength=size)
        played = np.bincount(slots.ravel(), minlength=size).astype(float)
        earned[:size] += self.points
        played[:size] += self.played
        met = self.met.copy()
        met.update(tuple(sorted(pair)) for pair in slots.tolist())
        return PointsTable(self.worth, earned, played, self.meetings, met, relegated)

    def stakes(self, slots: np.ndarray) -> np.ndarray:
        """The supremacy that each home side owes to having more to play for than its visitor.

        There is none against a club from outside the table, or once two clubs have had all their
        meetings: such a match is a cup tie or a play-off.
        """
        gains, most = self.gains, np.ceil(self.meetings)
        return np.array(
            [
                gains[home] - gains[away]
                if max(home, away) < len(gains)
                and self.met[min(home, away), max(home, away)] < most
                else 0.0
                for home, away in slots.tolist()
            ]
        )

    @cached_property
    def gains(self) -> np.ndarray:
        """The supremacy that each club gains from what it has to play for."""
        size = len(self.points)
        if size < _FEWEST_CLUBS:
            return np.zeros(size)
        left = np.maximum(round(self.meetings * (size - 1)) - self.played, 0)
        rate = (self.points + _USUAL_POINTS * _USUAL_MATCHES) / (self.played + _USUAL_MATCHES)
        projected = (self.points + left * rate)[:, None]
        ranked = np.sort(projected[:, 0])[::-1]
        above, below = ranked[_PLACES - 1], ranked[_PLACES]
        margins = projected - np.where(projected >= above, below, above)
        nearness = np.exp(-0.5 * (margins / self.worth.reach) ** 2 / np.maximum(left, 1)[:, None])
        urgency = np.exp(self.worth.fading * (1 - left)) * (left > 0)
        return nearness * self._undecided(left) @ self.worth.gains * urgency

    def _undecided(self, left: np.ndarray) -> np.ndarray:
        """Whether each club can still finish on either side of each line."""
        most = self.points + 3 * left
        best_place = 1 + (self.points > most[:, None]).sum(axis=1, keepdims=True)
        worst_place = (most >= self.points[:, None]).sum(axis=1, keepdims=True)
        lines = _PLACES % len(left)
        is_relegated = best_place > len(left) - max(self.relegated, 2)
        return (best_place <= lines) & (worst_place > lines) & ~is_relegated
