"""Everything that the filter knows, and which part of it answers for a match."""

from collections.abc import Collection, Iterator

import numpy as np

from pitchcast.models.cups import is_cup_by_name
from pitchcast.models.dynamic.division import CLOSE_SEASON_DAYS
from pitchcast.models.dynamic.evidence import Measurements, Readings
from pitchcast.models.dynamic.leagues import Leagues
from pitchcast.models.dynamic.match_days import MatchDay
from pitchcast.models.dynamic.scale import Scale
from pitchcast.models.dynamic.teams import Register, country
from pitchcast.models.dynamic.ties import Ties
from pitchcast.models.dynamic.tuning import Constants

PARTS = ["advantage", "stakes", "home", "away", "pace", "home_pace", "away_pace"]
"""What a forecast is made of. The first four make up its supremacy, and the rest its pace."""

MOST_CLUBS = 48
"""A season with more clubs is no round robin, so its matches are learned as cup ties."""

_ROUNDS_TO_GATHER = 3
"""Once every club has played this often, any other club in a fixture is only visiting."""


class World:
    """The leagues, the cups and the scale that joins them, under the constants of one `level`."""

    def __init__(self, constants: Constants, level: str) -> None:
        self.constants, self.level = constants, constants.levels[level]
        self.scale, self.teams = Scale(), Register()
        self.leagues = Leagues(constants, self.level, self.scale, self.teams)
        self.ties = Ties(constants, self.level, self.scale, self.teams)
        self.last_day: int | None = None

    def learn(
        self, days: list[MatchDay], measured: Measurements, cups: Collection[str]
    ) -> Iterator[MatchDay]:
        """Learn from `days` in turn, yielding each one just before it is learned."""
        readings = Readings(measured, self.constants, self.level)
        for matches in days:
            yield matches
            day, clubs = matches.day, matches.pairs.ravel().tolist()
            league = matches.league or ("" if "" in self.ties.cups else self.leagues.highest(clubs))
            if league in cups or league in self.ties.cups or self._outgrown(league, matches):
                self.ties.learn(matches._replace(league=league), readings)
            else:
                division = self.leagues.division_on(day, league, matches.season, clubs)
                self.leagues.record(division.after(matches, readings), clubs)
            self.last_day = day

    def parts(self, fixtures: MatchDay) -> np.ndarray:
        """The `PARTS` of each fixture, none of which depends on the other fixtures."""
        parts = np.empty((len(fixtures.rows), len(PARTS)))
        places: dict[str | None, list[int]] = {}
        for row, pair in enumerate(fixtures.pairs.tolist()):
            league = self.league_for(pair, fixtures.day, fixtures.league, fixtures.season)
            places.setdefault(league, []).append(row)
        for league, rows in places.items():
            for start in range(0, len(rows), MOST_CLUBS // 2):
                some = rows[start : start + MOST_CLUBS // 2]
                chosen = fixtures.take(some)
                parts[some] = (
                    self.ties.parts(chosen)
                    if league is None
                    else self._league_parts(league, chosen)
                )
        return parts

    def league_for(
        self, clubs: list[str], day: int, named: str | None, season: str | None
    ) -> str | None:
        """The league in which `clubs` meet, or None if they meet in a cup."""
        seasons = self.leagues.seasons
        if (named or "") in self.ties.cups or (named and is_cup_by_name(named)):
            return None
        if named is not None and named in seasons:
            return None if self._has_visitor(clubs, day, named, season) else named
        if named and is_cup_by_name(named) is False:
            return named
        teams = [team for team in self.ties.entrants(np.array(clubs, object), named) if team]
        if any(team.season is None for team in teams) or (self.ties.cups and not seasons):
            return None
        if not teams and named:
            return named
        highest = self.leagues.highest(clubs)
        others = {team.league for team in teams} - {highest}
        # Between seasons, a club from a lower division of the country has presumably gone up.
        may_rise = country(highest) and {country(league) for league in others} == {country(highest)}
        is_between = highest in seasons and seasons[highest].division.has_ended(season, day)
        return highest if not others or (may_rise and is_between) else None

    def linked(self, first: str, second: str) -> bool:
        groups = (
            {self.scale.group(team.entry) for team in self.teams.named(name)}
            for name in (first, second)
        )
        return bool(set.intersection(*groups))

    def _has_visitor(self, clubs: list[str], day: int, league: str, season: str | None) -> bool:
        division = self.leagues.seasons[league].division
        outsiders = [club for club in clubs if club not in division.slots]
        if not outsiders or division.has_ended(season, day):
            return False
        teams = (self.teams.entrant(club, league) for club in outsiders)
        is_active = any(team and day - team.last_day < 2 * CLOSE_SEASON_DAYS for team in teams)
        return is_active and division.table.played.min() >= _ROUNDS_TO_GATHER

    def _league_parts(self, league: str, fixtures: MatchDay) -> np.ndarray:
        clubs = fixtures.pairs.ravel().tolist()
        division = self.leagues.division_on(fixtures.day, league, fixtures.season, clubs)
        slots, scale = division.slots_of(fixtures.pairs), self.level.scale
        return np.column_stack(
            [
                fixtures.venues
                * (division.advantage + scale * division.grounds[slots].sum(axis=1)),
                division.table.stakes(slots),
                scale * division.strengths[slots],
                np.full(len(slots), division.pace),
                division.paces[slots],
            ]
        )

    def _outgrown(self, league: str, matches: MatchDay) -> bool:
        """Whether `matches` take the league past `MOST_CLUBS`. If so, its clubs leave it."""
        clubs, last = set(matches.pairs.flat), self.leagues.seasons.get(league)
        if last and not last.division.has_ended(matches.season, matches.day):
            clubs.update(last.division.slots)
        if len(clubs) <= MOST_CLUBS:
            return False
        for team in self.teams:
            if team.league == league:
                self.ties.release(team, "nations", matches.day)
        self.leagues.seasons.pop(league, None)
        return True


def supremacy_and_pace(parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    advantage, stakes, home, away, *paces = parts.T
    return advantage + stakes + home - away, np.sum(paces, axis=0)
