"""What could be known on a given day, and what a level of information allows."""

from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.schema import (
    AFTERMATH,
    CLOSING_ODDS,
    CLOSING_TOTALS_ODDS,
    CONTEXT,
    GOALS,
    KEYS,
    ODDS,
    SIDES,
    TOTALS_ODDS,
    is_played,
)

EARLY_ODDS = [*ODDS, *TOTALS_ODDS]
TEAM_NEWS_PREFIX = "news_"


def declared_columns(columns: Iterable[str], name: str) -> list[str]:
    """Of `columns`, those that a name in `features.known_before` means: itself, or a pair."""
    return [each for each in columns if each in {name, *(f"{side}_{name}" for side in SIDES)}]


def same_day_columns(columns: Iterable[str], known_before: Sequence[str] = ()) -> list[str]:
    """Of `columns`, the team news and those declared as known before kick-off."""
    columns = list(columns)
    declared = {each for name in known_before for each in declared_columns(columns, name)}
    return [name for name in columns if name in declared or name.startswith(TEAM_NEWS_PREFIX)]


def as_known_on(matches: pd.DataFrame, day: date, known_before: Sequence[str] = ()) -> pd.DataFrame:
    """The table on that morning: later matches are fixtures, and later seasons are unknown."""
    morning = pd.Timestamp(day)
    last_day = matches.groupby(["league", "season"])["date"].transform("max")
    running_until = last_day.where(last_day >= morning).groupby(matches["league"]).transform("min")
    known = matches[~(last_day > running_until)].reset_index(drop=True)
    on_the_day = known.columns.intersection([*EARLY_ODDS, *same_day_columns(known, known_before)])
    afterwards = known.columns.difference([*KEYS, *CONTEXT, *on_the_day, "extra_time"])
    known.loc[known["date"] >= morning, afterwards] = np.nan
    known.loc[known["date"] > morning, on_the_day] = np.nan
    if "extra_time" in known:
        known["extra_time"] &= known["date"] < morning
    return known


def usable_history(
    matches: pd.DataFrame, information: str, known_before: Sequence[str] = ()
) -> pd.DataFrame:
    """The played matches, with the columns that a model may learn from."""
    columns = [*KEYS, *CONTEXT, *GOALS, "extra_time", *same_day_columns(matches, known_before)]
    if information != "results":
        columns += _statistics(matches)
    if information in {"past_odds", "odds"}:
        columns += [*EARLY_ODDS, *CLOSING_ODDS, *CLOSING_TOTALS_ODDS]
    return matches.loc[is_played(matches), matches.columns.intersection(columns)]


def fixture_columns(
    columns: Iterable[str], information: str, known_before: Sequence[str] = ()
) -> list[str]:
    """Of `columns`, those that a model may see of a match before it is played."""
    columns = list(columns)
    own_odds = EARLY_ODDS if information == "odds" else []
    allowed = [*KEYS, *CONTEXT, *own_odds, *same_day_columns(columns, known_before)]
    return [name for name in dict.fromkeys(allowed) if name in columns]


def as_fixtures(
    matches: pd.DataFrame, information: str, known_before: Sequence[str] = ()
) -> pd.DataFrame:
    """The rows as a model meets them: without their result, statistics and closing odds."""
    return matches[fixture_columns(matches, information, known_before)]


def information_reached(history: pd.DataFrame, fixtures: pd.DataFrame) -> str:
    """The highest level of information that these hold."""
    for level, table, columns in (
        ("odds", fixtures, ODDS),
        ("past_odds", history, [*ODDS, *CLOSING_ODDS]),
        ("stats", history, [name for name in _statistics(history) if name not in fixtures]),
    ):
        if table.reindex(columns=columns).notna().any(axis=None):
            return level
    return "results"


def _statistics(matches: pd.DataFrame) -> list[str]:
    others = {*KEYS, *GOALS, *AFTERMATH}
    return [name for name in matches if name.startswith(("home_", "away_")) and name not in others]
