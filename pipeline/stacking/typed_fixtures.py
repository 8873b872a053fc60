"""Fixtures as a user types them, checked against the clubs and seasons that the data hold."""

import warnings
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from pitchcast.models.cups import is_cup_by_name
from pitchcast.models.paired.walking import UnknownClubWarning
from pitchcast.pipeline.config.base import start_year
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import canonical_club, clubs_in, find_club
from pitchcast.pipeline.matches.hindsight import declared_columns, fixture_columns
from pitchcast.pipeline.matches.leagues import league_code
from pitchcast.pipeline.matches.links import CUP_TIE, latest_league, shared_league
from pitchcast.pipeline.matches.schema import TEXTS
from pitchcast.pipeline.matches.seasons import season_name
from pitchcast.pipeline.stacking.headings import fixture_days, with_our_columns
from pitchcast.pipeline.stacking.members import DataRules

_CLUBS = ["home_team", "away_team"]
_MONTH = np.timedelta64(31, "D")
_YEAR = np.timedelta64(365, "D")
_FLAGS = {"true": True, "yes": True, "1": True, "1.0": True} | dict.fromkeys(
    ["false", "no", "0", "0.0", "", "nan", "none", "<na>"], False
)


class FixtureReader:
    """Completes typed fixtures from a match table, whose own fixtures count too."""

    def __init__(self, matches: pd.DataFrame, rules: DataRules, aliases: Mapping[str, str]) -> None:
        self._matches, self._rules, self._aliases = matches, rules, aliases
        self._club_leagues: dict[str, str | None] = {}
        self._calendars: dict[str, pd.DataFrame] = {}

    @cached_property
    def _clubs(self) -> set[str]:
        return set(clubs_in(self._matches))

    @cached_property
    def _leagues(self) -> list[str]:
        return self._matches["league"].unique().tolist()

    @property
    def only_league(self) -> str | None:
        return self._rules.league or (self._leagues[0] if len(self._leagues) == 1 else None)

    def read(
        self, fixtures: pd.DataFrame, *, default_day: pd.Timestamp | None, advice: str | None = None
    ) -> pd.DataFrame:
        """The fixtures as models meet them, on a new index.

        A club that is in none of the matches is a newcomer, with a warning. With `advice`, which
        ends the message, it is an error.
        """
        has_rows = isinstance(fixtures, pd.DataFrame) and not fixtures.empty
        if has_rows and (any(fixtures.index.names) or {*fixtures} - {*self._matches}):
            fixtures = with_our_columns(fixtures, self._rules.features.known_before)
        if not has_rows or set(_CLUBS) - {*fixtures}:
            raise InputError("Fixtures need at least one row, with home_team and away_team.")
        if any(fixtures[name].hasnans for name in [*_CLUBS, "date"] if name in fixtures):
            raise InputError("A fixture lacks a club or its date. Fill it in, or drop the row.")
        typed = [list(map(str, fixtures[side].tolist())) for side in _CLUBS]
        spelt = {name: self._club(name, advice) for name in dict.fromkeys(typed[0] + typed[1])}
        homes, aways = ([spelt[name] for name in side] for side in typed)
        if any(home == away for home, away in zip(homes, aways, strict=True)):
            raise InputError("A club cannot play itself. Name two different clubs.")
        days = self._days(fixtures, default_day)
        leagues = self._leagues_of(fixtures, homes, aways)
        columns = {
            "league": leagues,
            "season": self._seasons(leagues, days, fixtures.get("season")),
            "date": days,
            "home_team": homes,
            "away_team": aways,
            "neutral": _flags(fixtures),
        }
        return pd.DataFrame(columns | self._other_columns(fixtures, set(columns)))

    def _seasons(self, leagues: list[str], days: np.ndarray, given: pd.Series | None) -> list[str]:
        """Each fixture's season: as given, if it is written as ours are, or else by its date."""
        stated = [None] * len(days) if given is None else given.tolist()
        keys = list(zip(leagues, days, stated, strict=True))
        found = {key: self._season(*key) for key in dict.fromkeys(keys)}
        return [found[key] for key in keys]

    def _club(self, typed: str, advice: str | None) -> str:
        if typed in self._clubs:
            return typed
        try:
            return find_club(typed, self._clubs, self._aliases)
        except InputError as error:
            if advice is not None:
                raise InputError(f"{error} {advice}") from None
            if self._clubs:
                message = f"{error} It is rated as a newcomer."
                warnings.warn(message, UnknownClubWarning, stacklevel=5)
        return canonical_club(typed, self._aliases)

    def _days(self, fixtures: pd.DataFrame, default: pd.Timestamp | None) -> np.ndarray:
        if "date" not in fixtures and default is None:
            raise InputError("These fixtures need a `date` column.")
        given = fixtures["date"].tolist() if "date" in fixtures else [default] * len(fixtures)
        return fixture_days(list(map(str, given))).astype(self._matches["date"].dtype)

    def _leagues_of(self, fixtures: pd.DataFrame, homes: list[str], aways: list[str]) -> list[str]:
        stated = fixtures["league"].tolist() if "league" in fixtures else [None] * len(homes)
        keys = list(zip(stated, homes, aways, strict=True))
        found = {key: self._league(*key) for key in dict.fromkeys(keys)}
        return [found[key] for key in keys]

    def _league(self, stated: object, home: str, away: str) -> str:
        if isinstance(stated, str) and stated:
            code = stated if stated in self._leagues else league_code(stated)
            if code in self._leagues or is_cup_by_name(code) or not self.only_league:
                return code
        if len(self._leagues) < 2:
            return self.only_league or ""
        for club in {home, away} - self._club_leagues.keys():
            self._club_leagues[club] = latest_league(self._matches, club)
        own = [self._club_leagues[club] for club in (home, away) if club in self._clubs]
        if not own and self.only_league:
            return self.only_league
        return shared_league(own, [self._rules.league or ""]) or CUP_TIE

    def _season(self, league: str, day: np.datetime64, stated: object) -> str:
        if league not in self._calendars:
            own = self._matches[self._matches["league"] == league]
            self._calendars[league] = own.groupby("season")["date"].agg(["min", "max"])
        calendar = self._calendars[league]
        names = calendar.index.tolist()
        if isinstance(stated, str) and stated in names:
            return stated
        if not names:
            when = pd.Timestamp(day)
            return _named_like(stated, "/") or season_name(when.year - (when.month < 7))
        if named := _named_like(stated, names[-1]):
            return named
        firsts, lasts = calendar["min"].to_numpy(), calendar["max"].to_numpy()
        latest = max(firsts.searchsorted(day, side="right") - 1, 0)
        # A month's grace at each end, since seasons do not start on the same day every year.
        years = 0 if day <= lasts[latest] + _MONTH else (day + _MONTH - firsts[latest]) // _YEAR
        year = start_year(names[latest]) + int(years)
        return season_name(year, calendar_year="/" not in names[latest])

    def _other_columns(self, fixtures: pd.DataFrame, done: set[str]) -> dict[str, np.ndarray]:
        """Odds, team news and columns known before. A model meets all that its history had."""
        rules, columns = self._rules, {}
        for name in rules.features.known_before:
            if not declared_columns(fixtures, name):
                raise InputError(
                    f"The fixtures have no column '{name}', which features.known_before names. "
                    "Add it, with NaN where it is unknown."
                )
        every = dict.fromkeys([*self._matches.columns, *fixtures.columns])
        for name in fixture_columns(
            map(str, every), rules.information, rules.features.known_before
        ):
            if name in done:
                continue
            given = fixtures.get(name)
            try:
                if name in TEXTS:
                    columns[name] = np.full(len(fixtures), None) if given is None else given.array
                else:
                    columns[name] = np.full(
                        len(fixtures), np.nan if given is None else given, float
                    )
            except (TypeError, ValueError) as error:
                raise InputError(f"The fixtures' {name} must hold numbers: {error}.") from error
        return columns


def _named_like(stated: object, example: str) -> str | None:
    """A season that is written in the same style as `example`: `2018/19`, or `2018`."""
    if not isinstance(stated, str) or ("/" in stated) != ("/" in example):
        return None
    try:
        return season_name(start_year(stated), calendar_year="/" not in stated)
    except ValueError:
        return None


def _flags(fixtures: pd.DataFrame) -> np.ndarray:
    given = fixtures["neutral"].tolist() if "neutral" in fixtures else [False] * len(fixtures)
    try:
        return np.array([_FLAGS[str(each).strip().lower()] for each in given])
    except KeyError as error:
        raise InputError(f"A fixture's `neutral` is {error}. Write True or False.") from None
