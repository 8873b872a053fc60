"""Leagues from season to season, and the clubs that move between them."""

from collections.abc import Iterable

from pitchcast.models.divisions import division_tier
from pitchcast.models.dynamic.axis import Route
from pitchcast.models.dynamic.division import Division
from pitchcast.models.dynamic.scale import RandomWalk, Scale, observe
from pitchcast.models.dynamic.teams import Register, Season, Team, country, rank
from pitchcast.models.dynamic.tuning import Constants, Level

_MATCHES_TO_SETTLE = 5
"""After this many matches in its new league, a club shows how the two leagues compare."""


class Leagues:
    """Each league's latest season, and its level on the scale: the strength of its average club."""

    def __init__(self, constants: Constants, level: Level, scale: Scale, teams: Register) -> None:
        self._axes = level.supremacy, constants.pace.axis
        self._stakes, self._links = constants.stakes, constants.links
        self._scale, self._teams = scale, teams
        self.seasons: dict[str, Season] = {}
        self._entries: dict[str, int] = {}

    def highest(self, clubs: Iterable[str]) -> str:
        """The highest league that any of `clubs` last played in, or else the highest of all."""
        teams = (self._teams.entrant(club, None) for club in clubs)
        known = [team.league for team in teams if team and team.season]
        return min(known or self.seasons, key=rank, default="")

    def division_on(
        self, day: int, league: str, season: str | None, clubs: Iterable[str]
    ) -> Division:
        """The league as it stands on `day`, with `clubs` in it. Nothing is changed."""
        if last := self.seasons.get(league):
            division = last.division.on(day, season)
        else:
            division = Division.founded(self._axes, self._stakes, league, season, day)
        for club in clubs:
            if club not in division.slots:
                team = self._teams.member(club, league, day)
                origin = self._origin(team, league)
                division = division.joined(club, origin, self._route(origin, division))
        return division

    def record(self, division: Division, clubs: Iterable[str]) -> None:
        """Keep `division`, in which `clubs` have just played."""
        league, day = division.league, division.day
        if league not in self._entries:
            self._entries[league] = self._new_entry(league, day)
        season = self.seasons.get(league)
        if season is None or season.division.number != division.number:
            season, members = Season(division), {}
            self.seasons[league] = season
        else:
            members = dict(season.division.slots)
        season.division = division
        for club in clubs:
            team = next((team for team in self._teams.named(club) if team.season is season), None)
            if team is None:
                if club in members:
                    self._teams.note_namesakes(club, league)
                team = self._enrolled(club, season)
            team.last_day = day
        for club in list(season.newcomers):
            if division.table.played[slot := division.slots[club]] >= _MATCHES_TO_SETTLE:
                origin, strength = season.newcomers.pop(club)
                gap = self._scale.difference(origin, self._entries[league], day)
                observe([gap], division.strengths[slot] - strength, self._links.move_noise**2)

    def _origin(self, team: Team | None, league: str) -> Division | None:
        """The division whose record `team` brings to `league`."""
        if team and team.season:
            return team.season.division
        if team and team.lapsed and team.lapsed.division.league == league:
            return team.lapsed.division
        return None

    def _enrolled(self, club: str, season: Season) -> Team:
        league, day = season.division.league, season.division.day
        entry = self._entries[league]
        team = self._teams.member(club, league, day) or self._teams.add(
            Team(club, league, entry, day)
        )
        if team.entry != entry:
            last = team.season and team.season.division
            season.newcomers[club] = team.entry, last.strengths[last.slots[club]] if last else 0
            self._teams.note_move(team.league, league)
        team.league, team.entry, team.season = league, entry, season
        return team

    def _new_entry(self, league: str, day: int) -> int:
        """A division starts some usual steps from another of its country, if one is known."""
        links = self._links
        for other, entry in self._entries.items():
            if country(league) and country(other) == country(league):
                up, down, _ = self._axes[0].shifts
                gap = (division_tier(league) - division_tier(other)) * (down - up) / 2
                return self._scale.add(
                    RandomWalk(-gap, links.move_noise**2, links.drift, day), entry
                )
        return self._scale.add(RandomWalk(0, links.spread**2, links.drift, day))

    def _route(self, origin: Division | None, division: Division) -> Route | None:
        if origin is None:
            return Route.OUTSIDE if division.number else None
        if origin.league == division.league:
            return Route.OUTSIDE if division.number - origin.number > 1 else None
        if self.seasons[origin.league].division.number - origin.number > 1:
            return Route.OUTSIDE
        rise = division_tier(origin.league) - division_tier(division.league)
        return Route.PROMOTED if rise > 0 else Route.RELEGATED if rise < 0 else Route.SIDEWAYS
