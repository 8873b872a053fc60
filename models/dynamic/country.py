"""Divisions, seasons, and the clubs that move between them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pitchcast.models.dynamic.axis import Axis, Route
from pitchcast.models.dynamic.belief import Belief

CLOSE_SEASON_DAYS = 60
"""Where seasons have no names, a longer break than this ends one."""


@dataclass(frozen=True)
class Division:
    """One league in one season, as known on `day`, with a belief for each axis."""

    league: str
    season: str | None
    day: int
    beliefs: tuple[Belief, ...]
    slots: Mapping[str, int] = field(default_factory=dict)
    is_first: bool = False

    def slots_of(self, pairs: np.ndarray) -> np.ndarray:
        return np.array([(self.slots[home], self.slots[away]) for home, away in pairs])

    def has_ended(self, season: str | None, day: int) -> bool:
        if season is None or self.season is None:
            return day - self.day > CLOSE_SEASON_DAYS
        return season != self.season


@dataclass
class Country:
    """Each league's latest season, and the league in which each club last played."""

    axes: tuple[Axis, ...]
    divisions: dict[str, Division] = field(default_factory=dict)
    _leagues: dict[str, str] = field(default_factory=dict)
    _finished: dict[str, Division] = field(default_factory=dict)

    def league_of(self, clubs: Iterable[str]) -> str:
        """The highest league that any of `clubs` last played in, or else the highest of all."""
        known = [self._leagues[club] for club in clubs if club in self._leagues]
        return min(known or self.divisions, default="")

    def division_on(
        self, day: int, league: str, season: str | None, clubs: Iterable[str]
    ) -> Division:
        """The league as it stands on `day`, with `clubs` in it. The country is unchanged."""
        division = self.divisions.get(league)
        if division is None:
            beliefs = tuple(axis.prior() for axis in self.axes)
            division = Division(league, season, day, beliefs, is_first=True)
        elif division.has_ended(season, day):
            beliefs = tuple(map(Axis.without_clubs, self.axes, self._rested(division, day)))
            division = Division(league, season, day, beliefs)
        else:
            days = max(day - division.day, 0)
            beliefs = tuple(
                axis.aged(belief, days)
                for axis, belief in zip(self.axes, division.beliefs, strict=True)
            )
            division = replace(division, day=day, beliefs=beliefs)
        for club in clubs:
            if club not in division.slots:
                division = self._admit(division, club)
        return division

    def record(self, division: Division, clubs: Iterable[str]) -> None:
        """Keep `division`, in which `clubs` have just played."""
        last = self.divisions.get(division.league)
        if last is not None and last.has_ended(division.season, division.day):
            self._finished |= {
                club: last for club in last.slots if self._leagues[club] == last.league
            }
        self.divisions[division.league] = division
        self._leagues |= dict.fromkeys(clubs, division.league)

    def _rested(self, division: Division, day: int) -> list[Belief]:
        summers = 1 + max(day - division.day, 0) // 365
        return [
            axis.rested(belief, summers)
            for axis, belief in zip(self.axes, division.beliefs, strict=True)
        ]

    def _admit(self, division: Division, club: str) -> Division:
        origin = self.divisions.get(self._leagues.get(club, "?"))
        if origin is not None and club not in origin.slots:
            origin = self._finished[club]
        records: list[Belief | None] = [None] * len(self.axes)
        route = None if division.is_first else Route.UNKNOWN
        if origin is not None and division.day - origin.day < 365:
            records = [
                axis.of_club(belief, origin.slots[club])
                for axis, belief in zip(self.axes, self._rested(origin, division.day), strict=True)
            ]
            route = None
            if origin.league != division.league:
                route = Route.PROMOTED if division.league < origin.league else Route.RELEGATED
        beliefs = tuple(
            axis.joined(belief, record, route)
            for axis, belief, record in zip(self.axes, division.beliefs, records, strict=True)
        )
        slots = {**division.slots, club: len(division.slots)}
        return replace(division, beliefs=beliefs, slots=slots)
