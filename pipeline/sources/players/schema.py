"""The columns of the players table, and when each becomes known.

A row is one player of one club at one fixture. `date` and `updated` are datetimes at midnight,
the `TEXTS` are text, and all else is float with NaN for unknown.
"""

from datetime import date

import pandas as pd

TEXTS = ["home_team", "away_team", "team", "player", "name", "position"]
EARLY = ["availability", "price", "selected", "transfers_in", "transfers_out"]
"""Known before the day's line-ups are."""
LINEUP = ["started"]
"""Known about an hour before kick-off."""
AFTER = ["minutes", "red_cards", "xg", "xa"]
"""Known after the match."""
NUMBERS = [*EARLY, *LINEUP, *AFTER]
COLUMNS = ["date", "updated", *TEXTS, *NUMBERS]

KEY = ["date", "team", "player"]

TEAM_SIZE = 11
WHOLE_SQUAD = 18
"""A list of fewer players, such as the injured, adds to the squad and does not replace it."""
REMEMBERED_MATCHES = 10
"""A player is taken to have left once he has been missing from this many of a club's lists."""


def players_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Checked `rows` with every column of the players table, each of its proper type."""
    types = dict.fromkeys(["date", "updated"], "datetime64[s]") | dict.fromkeys(TEXTS, "str")
    return rows.reindex(columns=COLUMNS).astype(types | dict.fromkeys(NUMBERS, float))


def players_known_on(players: pd.DataFrame, day: date) -> pd.DataFrame:
    """The table before that day's matches. A row without `updated` dates from its own match."""
    morning = pd.Timestamp(day)
    known = players[players["updated"].fillna(players["date"]) <= morning].copy()
    known.loc[known["date"] >= morning, AFTER] = float("nan")
    known.loc[known["date"] > morning, LINEUP] = float("nan")
    return known


def is_early(players: pd.DataFrame) -> pd.Series:
    """Whether each row was there before the line-ups, as shown by its holding news.

    Many files list only those who played, so being listed is itself news from the future. And a
    player whom no fantasy manager has picked was added to the game after the deadline.
    """
    return players["availability"].notna() | (players["selected"] > 0)
