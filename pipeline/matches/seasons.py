"""Which season each match belongs to: as its file says, or else from the breaks in play."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.base import start_year
from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.matches.leagues import describe

_SHORTEST_BREAK = np.timedelta64(21, "D")
_LONGEST_OVERRUN = np.timedelta64(62, "D")


def season_name(year: int, *, calendar_year: bool = False) -> str:
    return str(year) if calendar_year else f"{year}/{(year + 1) % 100:02}"


def assign_seasons(rows: pd.DataFrame, findings: Findings) -> pd.Series:
    """The `season` of rows from any number of files, written as `2018/19` or `2018`."""
    names = {text: _standard_name(text) for text in rows["season"].unique()}
    stated = rows["season"].map(names).astype(str)
    unreadable = [quoted(text) for text, name in names.items() if text and not name]
    findings.note("converted", "names of seasons replaced from the dates", unreadable)

    starts = stated.map({name: int(name[:4] or 0) for name in names.values()})
    years_in = rows["date"].dt.year - starts
    spanning = stated.str.len() > 4
    findings.problem(
        "The date is outside the row's season. Correct one of them.",
        [
            f"{findings.place(row.file, row.row, 'date')}: {row.date:%Y-%m-%d} in {row.season}"
            for row in rows[
                spanning & ~years_in.between(0, 1) & rows["home_goals"].notna()
            ].itertuples()
        ],
    )
    # Four digits far from the date are a code, such as 1819.
    stated = stated.where(years_in.between(-1, 1), "")
    return pd.concat(
        _seasons_of_league(str(league), dates, stated[dates.index])
        for league, dates in rows["date"].groupby(rows["league"])
    )


def _standard_name(text: str) -> str:
    if re.fullmatch(r"[12][0-9]{3}(\.0)?", text):
        return text[:4]
    if parts := re.fullmatch(r"\D*(\d{4}|\d\d) ?[-/_\u2013] ?(\d{4}|\d\d)\D*", text):
        year = int(parts[1])
        year += 0 if year >= 100 else 2000 if year < 50 else 1900
        with suppress(ValueError):
            return season_name(start_year(f"{year}/{parts[2]}"))
    return ""


def _seasons_of_league(league: str, dates: pd.Series, stated: pd.Series) -> pd.Series:
    calendar_year = describe(league).calendar_year or _plays_through_summer(dates)
    bare = stated.str.len() == 4
    # Where seasons span two years, some files name them by the first and some by the second.
    if bare.any() and not calendar_year:
        crosses_new_year = dates.dt.year.groupby(stated).nunique().max() > 1
        if crosses_new_year or not bare.all():
            stated = stated.where(~bare, "")

    seasons = stated.copy()
    unknown = stated == ""
    if unknown.any():
        years = _start_years(dates.to_numpy("datetime64[D]"), 1 if calendar_year else 7)
        names = {year: season_name(year, calendar_year=calendar_year) for year in set(years)}
        seasons[unknown] = pd.Series(years, dates.index).map(names)[unknown]
        # Another file's word on a day beats our inference.
        stated_by_day = stated[~unknown].groupby(dates[~unknown]).min()
        if len(stated_by_day):
            seasons[unknown] = dates[unknown].map(stated_by_day).fillna(seasons[unknown])
    return seasons


def _plays_through_summer(dates: pd.Series) -> bool:
    matches = np.bincount(dates.dt.month, minlength=13)
    summer, winter = matches[6] + matches[7], matches[12] + matches[1]
    return bool(matches[5:11].all() and summer > 3 * winter)


def _start_years(dates: np.ndarray, first_month: int) -> np.ndarray:
    """A season starts after the first long break that reaches `first_month` or soon follows.

    So July's matches end the old season when the break comes after them, and begin the new one
    when it comes before.
    """
    days = np.unique(dates)
    resumptions = np.flatnonzero(np.diff(days) >= _SHORTEST_BREAK) + 1
    stopped = np.concatenate([[np.datetime64("1000-01-01")], days[resumptions - 1], days[-1:]])
    resumed = np.concatenate([days[:1], days[resumptions], [np.datetime64("9999-01-01")]])
    years = np.arange(days[0].item().year - 1, days[-1].item().year + 1)
    usual = np.array([f"{year}-{first_month:02}-01" for year in years], dtype="datetime64[D]")
    usual[usual == np.datetime64("2020-07-01")] += 31  # The pandemic's late summer.
    after = np.searchsorted(resumed, usual)
    starts = np.where(
        stopped[after] < usual + _LONGEST_OVERRUN, np.maximum(usual, stopped[after] + 1), usual
    )
    return years[np.searchsorted(starts, dates, side="right") - 1]
