"""Matches and fixtures as checked arrays. An array of pairs has a home row and an away row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.models.cups import find_cups, neutral_grounds
from pitchcast.models.divisions import division_tier

CLUBS = ["home_team", "away_team"]
GOALS = ["home_goals", "away_goals"]
MOST_GOALS = 99


@dataclass(frozen=True, eq=False)
class History:
    """Results in order of date. Clubs and divisions are positions in the lists of their names.

    Both are numbered as they first appear, so later matches change no earlier number.
    """

    days: np.ndarray
    clubs: np.ndarray
    goals: np.ndarray
    divisions: np.ndarray
    neutral: np.ndarray
    club_names: pd.Index
    division_names: pd.Index
    """Every competition, cups included."""
    is_cup: np.ndarray
    """For each competition."""

    @classmethod
    def of(cls, matches: pd.DataFrame) -> Self:
        dates, home, away, *_ = columns_of(matches, ["date", *CLUBS, *GOALS], "matches")
        clubs, club_names = pd.factorize(np.append(home, away), sort=True)
        clubs = clubs.reshape(2, -1)
        goals = checked_goals(matches, clubs)
        days = day_numbers(matches, dates)
        # Ordering within a day too makes every model indifferent to the order of the rows.
        order = np.lexsort((clubs[1], clubs[0], days))
        numbers, by_appearance = pd.factorize(clubs.T[order].ravel())
        if "league" in matches and len(matches):
            leagues = matches["league"].array.take(order)
            divisions, division_names = pd.factorize(leagues, use_na_sentinel=False)
        else:
            divisions, division_names = np.zeros(len(matches), dtype=int), [""]
        cups = find_cups(matches, days)
        return cls(
            days[order],
            numbers.reshape(-1, 2).T.copy(),
            goals.take(order, axis=1),
            divisions,
            neutral_grounds(matches)[order],
            pd.Index(club_names[by_appearance], dtype=object),
            pd.Index(division_names, dtype=object),
            np.array([str(name) in cups for name in division_names]),
        )

    def __len__(self) -> int:
        return len(self.days)

    @property
    def tiers(self) -> np.ndarray:
        """How far down each division is."""
        return np.array([division_tier(str(name)) for name in self.division_names]) * ~self.is_cup

    def continues(self, earlier: "History") -> bool:
        """Whether this is `earlier`, unchanged, with nothing but later days added."""
        count = len(earlier)
        if not count or self.days.searchsorted(earlier.days[-1], "right") != count:
            return False
        return all(
            np.array_equal(np.asarray(new)[..., : np.shape(old)[-1]], old)
            for new, old in zip(vars(self).values(), vars(earlier).values(), strict=True)
        )


def checked_goals(matches: pd.DataFrame, clubs: np.ndarray) -> np.ndarray:
    """The home and away goals of matches between `clubs`. A row that is no result is refused."""
    scores = columns_of(matches, GOALS, "matches")
    goals = np.array([pd.to_numeric(side, errors="coerce") for side in scores], dtype=float)
    plausible = (goals.min(axis=0) >= 0) & (goals.max(axis=0) <= MOST_GOALS)
    refuse(matches, ~plausible, f"has goals that are not a number from 0 to {MOST_GOALS}")
    refuse(matches, clubs[0] == clubs[1], "has the same club on both sides")
    return goals


def day_numbers(frame: pd.DataFrame, dates: np.ndarray) -> np.ndarray:
    """The frame's `dates` as days since 1970. Text must be ISO: 01/02/2024 could be either day."""
    if dates.dtype.kind != "M":
        days = [str(date)[:10] for date in dates]
        dates = pd.to_datetime(days, format="%Y-%m-%d", errors="coerce").to_numpy()
        refuse(frame, np.isnat(dates), "has a date that is not like 2024-02-01")
    return dates.astype("datetime64[D]").astype(int)


def columns_of(frame: pd.DataFrame, names: list[str], what: str) -> list[np.ndarray]:
    """Columns that must be there, and have no gaps."""
    if missing := [name for name in names if name not in frame]:
        raise ValueError(f"The {what} have no '{missing[0]}' column. They need {names}")
    columns = [frame[name].to_numpy() for name in names]
    for name, column in zip(names, columns, strict=True):
        refuse(frame, pd.isna(column), f"has no {name}. Leave such rows out of the {what}")
    return columns


def refuse(frame: pd.DataFrame, faulty: np.ndarray, fault: str) -> None:
    """Raise for the first faulty row, if there is one."""
    if faulty.any():
        row = frame[faulty].iloc[0]
        clubs = " v ".join(map(str, row.reindex(CLUBS)))
        raise ValueError(f"Row {row.name}, {clubs}, {fault}")
