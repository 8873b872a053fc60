"""Divisions, seasons, and the clubs that move between them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pitchcast.models.divisions import division_tier
from pitchcast.models.dynamic.axis import Axis, Route
from pitchcast.models.dynamic.belief import Belief
from pitchcast.models.dynamic.stakes import PointsTable

CLOSE_SEASON_DAYS = 60
"""Where seasons have no names, a longer break than this ends one."""


@dataclass(frozen=True, eq=False)
class Division:
    """One league in one season, as known on `day`, with a belief for each axis."""

    league: str
    season: str | None
    day: int
    beliefs: tuple[Belief, ...]
    table: PointsTable
    slots: Mapping[str, int] = field(default_factory=dict)
    """Each club's place in the beliefs and the table, in order of first appearance."""
    number: int = 0
    """How many seasons of this league came before."""
    risen: int = 0
    """How many clubs have come up into it this season, which is how many usually go down."""

    def slots_of(self, pairs: np.ndarray) -> np.ndarray:
        return np.array([(self.slots[home], self.slots[away]) for home, away in pairs])

    def has_ended(self, season: str | None, day: int) -> bool:
        if season is None or self.season is None:
            return day - self.day > CLOSE_SEASON_DAYS
        return season != self.season


@dataclass(eq=False)
class Country:
    """Each league's latest season, and where each club last played.

    Every season of every league has a filter of its own, to which a club brings its own mean and
    covariance. So the cost of a match does not grow with the history or the number of leagues.
    Leagues rank by `division_tier`, then by name.
    """

    axes: tuple[Axis, ...]
    _divisions: dict[str, Division] = field(default_factory=dict)
    _origins: dict[str, Division] = field(default_factory=dict)

    def league_of(self, clubs: Iterable[str]) -> str:
        """The highest league that any of `clubs` last played in, or else the highest of all."""
        known = [self._origins[club].league for club in clubs if club in self._origins]
        return min(known or self._divisions, key=_rank, default="")

    def division_on(self, day: int, league: str, season: str | None, pairs: np.ndarray) -> Division:
        """The league as it stands on `day`, with the clubs of `pairs`. The country is unchanged."""
        last = self._divisions.get(league)
        if last is None:
            beliefs = tuple(axis.prior() for axis in self.axes)
            division = Division(league, season, day, beliefs, PointsTable())
        elif last.has_ended(season, day):
            beliefs = self._next_season(last, day)
            table = last.table.next_season()
            division = Division(league, season, day, beliefs, table, number=last.number + 1)
        else:
            days = max(day - last.day, 0)
            beliefs = tuple(
                axis.aged(belief, days)
                for axis, belief in zip(self.axes, last.beliefs, strict=True)
            )
            division = replace(last, day=last.day + days, beliefs=beliefs)
        for club in pairs.flat:
            if club not in division.slots:
                division = self._admit(division, club)
        return division

    def record(self, division: Division, pairs: np.ndarray) -> None:
        """Keep `division`, in which `pairs` have just played."""
        last = self._divisions.get(division.league)
        if last is not None and last.number == division.number:
            self._origins |= {club: division for club in last.slots if self._origins[club] is last}
        self._origins |= dict.fromkeys(pairs.flat, division)
        self._divisions[division.league] = division

    def _next_season(self, last: Division, day: int, slot: int | None = None) -> tuple[Belief, ...]:
        summers = 1 + max(day - last.day, 0) // 365
        return tuple(
            axis.next_season(belief, summers, slot)
            for axis, belief in zip(self.axes, last.beliefs, strict=True)
        )

    def _admit(self, division: Division, club: str) -> Division:
        origin = self._origins.get(club)
        records: tuple[Belief | None, ...] = (None,) * len(self.axes)
        if origin is not None:
            records = self._next_season(origin, division.day, origin.slots[club])
        route = self._route(origin, division)
        beliefs = tuple(
            axis.joined(belief, record, route)
            for axis, belief, record in zip(self.axes, division.beliefs, records, strict=True)
        )
        slots = {**division.slots, club: len(division.slots)}
        risen = division.risen + (route in (Route.PROMOTED, Route.OUTSIDE))
        return replace(division, beliefs=beliefs, slots=slots, risen=risen)

    def _route(self, origin: Division | None, division: Division) -> Route | None:
        if origin is None:
            return Route.OUTSIDE if division.number else None
        if origin.league == division.league:
            return Route.OUTSIDE if division.number - origin.number > 1 else None
        if self._divisions[origin.league].number - origin.number > 1:
            return Route.OUTSIDE
        return Route.PROMOTED if _rank(division.league) < _rank(origin.league) else Route.RELEGATED


def _rank(league: str) -> tuple[int, str]:
    return division_tier(league), league
