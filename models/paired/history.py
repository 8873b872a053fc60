"""Matches and fixtures as checked arrays. An array of pairs has a home row and an away row."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

CLUBS = ["home_team", "away_team"]
GOALS = ["home_goals", "away_goals"]
MOST_GOALS = 99


@dataclass(frozen=True, eq=False)
class History:
    """Results in order of date. Clubs and divisions are positions in the lists of their names."""

    days: np.ndarray
    clubs: np.ndarray
    goals: np.ndarray
    divisions: np.ndarray
    club_names: pd.Index
    division_names: pd.Index

    @classmethod
    def of(cls, matches: pd.DataFrame) -> Self:
        require(matches, ["date", *CLUBS, *GOALS], "matches")
        clubs, club_names = _numbered(pd.concat([matches[side] for side in CLUBS]))
        clubs = clubs.reshape(2, -1)
        goals = np.array([matches[side].to_numpy(dtype=float) for side in GOALS])
        implausible = ((goals < 0) | (goals > MOST_GOALS)).any(axis=0)
        refuse(matches, implausible, f"has goals outside 0 to {MOST_GOALS}")
        refuse(matches, clubs[0] == clubs[1], "has the same club on both sides")
        if "league" in matches and len(matches):
            divisions, division_names = _numbered(matches["league"].astype(str).fillna(""))
        else:
            divisions, division_names = np.zeros(len(matches), dtype=int), pd.Index([""])
        days = day_numbers(matches)
        # Ordering within a day too makes every model indifferent to the order of the rows.
        order = np.lexsort((clubs[1], clubs[0], days))
        return cls(
            days[order],
            clubs.take(order, axis=1),
            goals.take(order, axis=1),
            divisions[order],
            club_names,
            division_names,
        )

    def __len__(self) -> int:
        return len(self.days)

    @property
    def tiers(self) -> np.ndarray:
        """How far down each division is, going by a digit that ends its name, as in `E2`."""
        digits = (re.search(r"(?<!\d)\d$", name) for name in self.division_names)
        return np.array([int(digit[0]) if digit else 0 for digit in digits])


def day_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Days since 1970. Text must be ISO, since 01/02/2024 could be either of two days."""
    dates = frame["date"]
    if dates.dtype.kind != "M":
        dates = pd.to_datetime(dates.astype(str), format="ISO8601", errors="coerce")
        refuse(frame, dates.isna().to_numpy(), "has a date that is not like 2024-02-01")
    return dates.dt.tz_localize(None).to_numpy().astype("datetime64[D]").astype(int)


def require(frame: pd.DataFrame, columns: list[str], what: str) -> None:
    """Refuse a frame that lacks one of `columns`, or a value in one."""
    for column in columns:
        if column not in frame:
            raise ValueError(f"The {what} have no '{column}' column. They need {columns}")
        if frame[column].hasnans:
            gaps = frame[column].isna().to_numpy()
            refuse(frame, gaps, f"has no {column}. Leave such rows out of the {what}")


def refuse(frame: pd.DataFrame, faulty: np.ndarray, fault: str) -> None:
    """Raise for the first faulty row, if there is one."""
    if faulty.any():
        row = frame[faulty].iloc[0]
        clubs = " v ".join(map(str, row.reindex(CLUBS)))
        raise ValueError(f"Row {row.name}, {clubs}, {fault}")


def _numbered(names: pd.Series) -> tuple[np.ndarray, pd.Index]:
    codes, distinct = pd.factorize(names, sort=True)
    return codes, pd.Index(distinct.to_numpy(dtype=object), dtype=object)
