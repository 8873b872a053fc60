"""What could be known on a given day, and what a level of information allows."""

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
    TOTALS_ODDS,
    is_played,
)

_EARLY_ODDS = [*ODDS, *TOTALS_ODDS]


def as_known_on(matches: pd.DataFrame, day: date) -> pd.DataFrame:
    """The table on that morning: later matches are fixtures, and later seasons are unknown."""
    morning = pd.Timestamp(day)
    last_day = matches.groupby(["league", "season"])["date"].transform("max")
    running_until = last_day.where(last_day >= morning).groupby(matches["league"]).transform("min")
    known = matches[~(last_day > running_until)].reset_index(drop=True)
    early_odds = known.columns.intersection(_EARLY_ODDS)
    hidden = known.columns.difference([*KEYS, *CONTEXT, *early_odds, "extra_time"])
    known.loc[known["date"] >= morning, hidden] = np.nan
    if "extra_time" in known:
        known["extra_time"] &= known["date"] < morning
    known.loc[known["date"] > morning, early_odds] = np.nan
    return known


def usable_history(matches: pd.DataFrame, information: str) -> pd.DataFrame:
    """The played matches, with the columns that a model may learn from."""
    columns = [*KEYS, *GOALS]
    if information != "results":
        sided = [name for name in matches if name.startswith(("home_", "away_"))]
        columns += [name for name in sided if name not in AFTERMATH]
    if information in {"past_odds", "odds"}:
        columns += [*_EARLY_ODDS, *CLOSING_ODDS, *CLOSING_TOTALS_ODDS]
    return matches.loc[is_played(matches), matches.columns.intersection(columns)]


def as_fixtures(matches: pd.DataFrame, information: str) -> pd.DataFrame:
    """The rows as a model meets them: without their result, statistics and closing odds."""
    own_odds = matches.columns.intersection(_EARLY_ODDS) if information == "odds" else []
    return matches[[*KEYS, *own_odds]]


def information_reached(history: pd.DataFrame, fixtures: pd.DataFrame) -> str:
    """The highest level of information that these hold."""
    for level, table, columns in (
        ("odds", fixtures, ODDS),
        ("past_odds", history, [*ODDS, *CLOSING_ODDS]),
        ("stats", history, history.columns.difference([*KEYS, *GOALS])),
    ):
        if table.reindex(columns=columns).notna().any(axis=None):
            return level
    return "results"
