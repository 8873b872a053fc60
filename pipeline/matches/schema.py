"""The columns of the match table.

`date` is a datetime at midnight, the other keys and `TEXTS` are text, `FLAGS` are bool, and all
else is float with NaN for unknown. A fixture is a row whose goals are NaN. Rows are ordered by
date, then home club.
"""

import pandas as pd

SIDES = ("home", "away")
KEYS = ["league", "season", "date", "home_team", "away_team"]
GOALS = ["home_goals", "away_goals"]
STATISTICS = (
    "possession",
    "shots_on_target",
    "shots",
    "touches",
    "passes",
    "tackles",
    "clearances",
    "corners",
    "xg",
    "red_cards",
)
"""Each is a `home_` and an `away_` column. Users' files may add more such pairs."""

ODDS = ["odds_home", "odds_draw", "odds_away"]
TOTALS_ODDS = ["odds_over_2_5", "odds_under_2_5"]
"""Decimal prices collected before the match day."""

CLOSING_ODDS = ["closing_home", "closing_draw", "closing_away"]
CLOSING_TOTALS_ODDS = ["closing_over_2_5", "closing_under_2_5"]
"""Decimal prices at kick-off."""

CONTEXT = ["neutral", "round", "group"]
"""Known before kick-off. `neutral` is always present, and the others where a file has them."""

GOALS_AFTER_EXTRA_TIME = ["home_goals_aet", "away_goals_aet"]
SHOOTOUT = ["home_shootout", "away_shootout"]
AFTERMATH = ["extra_time", *GOALS_AFTER_EXTRA_TIME, *SHOOTOUT, "shootout_winner"]
"""How a match went on after 90 minutes, where a file says. The winner is `home` or `away`."""

FLAGS = ["neutral", "extra_time"]
TEXTS = ["round", "group", "shootout_winner"]


def is_played(matches: pd.DataFrame) -> pd.Series:
    return matches["home_goals"].notna()
