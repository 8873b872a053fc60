"""The seasons and teams that a study's settings name."""

import pandas as pd

from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.matches.schema import is_played


def league_results(matches: pd.DataFrame, league: str) -> pd.DataFrame:
    results = matches[(matches["league"] == league) & is_played(matches)]
    if results.empty:
        raise InputError(f"The data hold no results of league {league} to study. Add some.")
    return results


def in_seasons(rows: pd.DataFrame, seasons: str | None, key: str) -> pd.DataFrame:
    """The rows in a span of seasons, which the setting `key` gave."""
    if seasons is None:
        return rows
    span, held = SeasonSpan.parse(seasons), sorted(rows["season"].unique())
    wanted = [season for season in held if season in span]
    if not wanted:
        raise SettingError(
            key, f"the data have no results in {seasons}. They run from {held[0]} to {held[-1]}."
        )
    return rows[rows["season"].isin(wanted)]


def season_range(rows: pd.DataFrame) -> str:
    first, last = rows["season"].min(), rows["season"].max()
    return first if first == last else f"{first} to {last}"
