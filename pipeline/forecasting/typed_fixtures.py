"""Fixtures that a user names, checked against the clubs and seasons that the data hold."""

from collections.abc import Mapping

import pandas as pd

from pitchcast.pipeline.config.base import start_year
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import find_club

_CLUBS = ["home_team", "away_team"]


def clubs_in(matches: pd.DataFrame) -> list[str]:
    return sorted({*matches["home_team"].unique(), *matches["away_team"].unique()})


def checked_fixtures(
    fixtures: pd.DataFrame, history: pd.DataFrame, listed: pd.DataFrame, aliases: Mapping[str, str]
) -> pd.DataFrame:
    """The fixtures with our spellings, and with a league, a season and a date.

    `history` is the played matches, and `listed` all of the league's, played or not.
    """
    if fixtures.empty or not set(_CLUBS) <= set(fixtures.columns):
        raise InputError("Fixtures need at least one row, with home_team and away_team.")
    if fixtures[fixtures.columns.intersection([*_CLUBS, "date"])].isna().any(axis=None):
        raise InputError("A fixture lacks a club or its date. Fill it in, or drop the row.")
    fixtures = fixtures.astype(dict.fromkeys(_CLUBS, str))
    known, league = clubs_in(history) + clubs_in(listed), listed["league"].iloc[0]
    spelt = {typed: find_club(typed, known, aliases) for typed in clubs_in(fixtures)}
    checked = fixtures.assign(**{side: fixtures[side].map(spelt) for side in _CLUBS}, league=league)
    if (checked["home_team"] == checked["away_team"]).any():
        raise InputError("A club cannot play itself. Name two different clubs.")
    last_result = history.loc[history["league"] == league, "date"].max()
    given = pd.Series(checked.get("date", last_result + pd.Timedelta(days=1)), checked.index)
    try:
        dates = pd.to_datetime(given.astype(str).str[:10], format="%Y-%m-%d")
    except ValueError as error:
        raise InputError("A fixture's date must look like 2025-08-16.") from error
    checked = checked.assign(date=dates).reset_index(drop=True)
    if not (checked["date"] > last_result).all():
        raise InputError(
            f"The stack has seen results up to {last_result:%Y-%m-%d}, so it can forecast only "
            "later days. For an earlier day, fit it with --as-of."
        )
    seasons = {day: season_on(day, listed) for day in checked["date"].unique()}
    return checked.assign(season=checked["date"].map(seasons))


def season_on(day: pd.Timestamp, matches: pd.DataFrame) -> str:
    """The season of a day that lies in or after the latest season of a league's matches."""
    latest = matches["season"].iloc[-1]
    dates = matches["date"].to_numpy()[(matches["season"] == latest).to_numpy()]
    month = pd.Timedelta(days=31)
    years = 0 if day <= dates[-1] + month else (day + month - dates[0]).days // 365
    year = start_year(latest) + years
    return f"{year}/{(year + 1) % 100:02}" if "/" in latest else str(year)
