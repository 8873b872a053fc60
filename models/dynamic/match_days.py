"""Matches and fixtures, grouped into the steps that the filter takes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pitchcast.models.cups import neutral_grounds
from pitchcast.models.paired.history import CLUBS, columns_of, day_numbers


class MatchDay(NamedTuple):
    """The matches or fixtures of one competition on one day."""

    day: int
    league: str | None
    season: str | None
    rows: np.ndarray
    """Their positions in the table that they came from."""
    pairs: np.ndarray
    venues: np.ndarray
    """1 where the first side is at home, and 0 on neutral ground."""

    def take(self, which: slice | list[int]) -> "MatchDay":
        return MatchDay(*self[:3], self.rows[which], self.pairs[which], self.venues[which])


def days_of(table: pd.DataFrame) -> np.ndarray:
    """Each row's date, as days since 1970."""
    return day_numbers(table, *columns_of(table, ["date"], "matches or fixtures"))


def pairs_of(table: pd.DataFrame) -> np.ndarray:
    return np.column_stack(columns_of(table, CLUBS, "matches or fixtures")).astype(object)


def match_days(table: pd.DataFrame) -> list[MatchDay]:
    """In order of date."""
    keys = zip(
        days_of(table).tolist(), _labels(table, "league"), _labels(table, "season"), strict=True
    )
    groups: dict[tuple[int, str | None, str | None], list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    pairs, venues = pairs_of(table), 1.0 - neutral_grounds(table)
    found = ((key, np.array(rows)) for key, rows in groups.items())
    days = [MatchDay(*key, rows, pairs[rows], venues[rows]) for key, rows in found]
    return sorted(days, key=lambda day: (day.day, day.league or ""))


def _labels(table: pd.DataFrame, column: str) -> list[str | None]:
    if column not in table:
        return [None] * len(table)
    return table[column].astype("string").to_numpy(object, na_value=None).tolist()
