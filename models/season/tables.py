"""League tables of many simulations at once. Every array ends in an axis of simulations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import numpy as np
from scipy.sparse import csr_array

from pitchcast.models.competition import TieBreak
from pitchcast.models.outcomes import league_points

_AWAY = np.array([False, True])[:, None, None]


@dataclass(frozen=True, eq=False)
class Results:
    """Matches among some of a table's teams."""

    pairs: np.ndarray
    """The home and the away side of each match: shape (2, matches)."""
    goals: np.ndarray
    """Shape (2, matches, simulations)."""
    seats: np.ndarray | None = None
    """Where the teams vary, `pairs` number seats, and this is who sits in each."""
    points_for_win: int = 3

    @cached_property
    def margins(self) -> np.ndarray:
        return self.goals - self.goals[::-1]

    @cached_property
    def points(self) -> np.ndarray:
        points = league_points(np.arange(-1, 2)).astype(np.int8)
        points[-1] = self.points_for_win
        return points[2] * (self.margins > 0) + points[1] * (self.margins == 0)

    def of_sides(self, values: np.ndarray) -> np.ndarray:
        """A value of each team, as that of each side of each match."""
        seated = values if self.seats is None else np.take_along_axis(values, self.seats, axis=0)
        return seated[self.pairs]

    def totals(self, values: np.ndarray, teams: int) -> np.ndarray:
        """A value of each side of each match, summed by team."""
        sides, size = self.pairs.ravel(), teams if self.seats is None else len(self.seats)
        ones = np.ones(len(sides), np.float32)
        adding = csr_array((ones, (sides, np.arange(len(sides)))), shape=(size, len(sides)))
        sums = adding @ values.reshape(len(sides), values.shape[-1]).astype(np.float32)
        if self.seats is None:
            return sums
        by_team = np.zeros((teams, sums.shape[1]), np.float32)
        np.put_along_axis(by_team, self.seats, sums, axis=0)
        return by_team

    def only(self, simulations: np.ndarray) -> "Results":
        seats = None if self.seats is None else self.seats[:, simulations]
        return replace(self, goals=self.goals[..., simulations], seats=seats)


@dataclass(frozen=True, eq=False)
class Standings:
    """Teams' points, and the results that tie-breaks look at."""

    points: np.ndarray
    """Shape (teams, simulations)."""
    results: tuple[Results, ...] = ()
    rounding: np.ndarray | None = None
    """What was added to round halved points. It is taken back to separate level teams."""
    earlier_place: np.ndarray | None = None

    def after(self, results: Results) -> "Standings":
        points = self.points + results.totals(results.points, len(self.points))
        return replace(self, points=points, results=(*self.results, results))

    def total(self, value: Callable[[Results], np.ndarray]) -> np.ndarray:
        """The sum for each team of a `value` of each side of each match."""
        sums = (each.totals(value(each), len(self.points)) for each in self.results)
        return sum(sums, np.zeros_like(self.points))

    def measures(self, tie_break: TieBreak, places: np.ndarray) -> list[np.ndarray]:
        """What a tie-break compares, in order, for teams that share `places`. More is better."""

        def among_level(each: Results) -> np.ndarray:
            return np.equal(*each.of_sides(places))

        match tie_break:
            case "goal_difference":
                return [self.total(lambda each: each.margins)]
            case "goals_for":
                return [self.total(lambda each: each.goals)]
            case "wins":
                return [self.total(lambda each: each.margins > 0)]
            case "away_goals":
                return [self.total(lambda each: each.goals * _AWAY)]
            case "away_wins":
                return [self.total(lambda each: (each.margins > 0) & _AWAY)]
            case "head_to_head":
                return [
                    self.total(lambda each: each.points * among_level(each)),
                    self.total(lambda each: each.margins * among_level(each)),
                ]
            case "head_to_head_goals":
                return [self.total(lambda each: each.goals * among_level(each))]
            case "head_to_head_repeated":
                parts: list[TieBreak] = ["head_to_head", "head_to_head_goals"]
                return [measure for part in parts for measure in self.measures(part, places)]
            case "opponents":
                parts = ["goal_difference", "goals_for"]
                own = [self.points, *(self.measures(part, places)[0] for part in parts)]
                return [self._of_opponents(measure) for measure in own]
            case "earlier_place":
                return [] if self.earlier_place is None else [-self.earlier_place]
        raise ValueError(f"{tie_break!r} is not one of {', '.join(get_args(TieBreak))}")

    def places(
        self, tie_breaks: Sequence[TieBreak], members: np.ndarray | None = None
    ) -> np.ndarray:
        """Each team's place from 0. Teams that nothing separates share the higher place.

        With `members`, a mask of the teams to rank, the others come after them.
        """
        places = np.zeros(self.points.shape, np.int16)
        for measure in (members, self.points, None if self.rounding is None else -self.rounding):
            places = places if measure is None else separated(places, measure)
        for tie_break in tie_breaks:
            # Few simulations still have a tie, and only those need the next tie-break.
            level = np.flatnonzero(_has_ties(places))
            while True:
                before = after = places[:, level]
                for measure in self._only(level).measures(tie_break, before):
                    after = separated(after, measure)
                places[:, level] = after
                level = level[(after != before).any(axis=0) & _has_ties(after)]
                if tie_break != "head_to_head_repeated" or not len(level):
                    break
        return places

    def _of_opponents(self, measure: np.ndarray) -> np.ndarray:
        return self.total(lambda each: each.of_sides(measure)[::-1])

    def _only(self, simulations: np.ndarray) -> "Standings":
        earlier = None if self.earlier_place is None else self.earlier_place[:, simulations]
        results = tuple(each.only(simulations) for each in self.results)
        return Standings(self.points[:, simulations], results, None, earlier)


def separated(places: np.ndarray, measure: np.ndarray) -> np.ndarray:
    """Separate teams that share a place by `measure`. Those still level share the higher place."""
    ahead = (places[:, None] == places) & (measure[:, None] < measure)
    return places + ahead.sum(axis=1, dtype=np.int16)


def _has_ties(places: np.ndarray) -> np.ndarray:
    return places.sum(axis=0) < len(places) * (len(places) - 1) // 2
