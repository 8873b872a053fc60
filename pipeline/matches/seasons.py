"""Which season each match belongs to: as its file says, or else from the breaks in play."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.base import start_year
from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.matches.leagues import CUPS, LEAGUES, describe

_DAY = np.timedelta64(1, "D")
_SHORTEST_BREAK = np.timedelta64(21, "D")
_LONGEST_OVERRUN = np.timedelta64(62, "D")


def season_name(year: int, *, calendar_year: bool = False) -> str:
    return str(year) if calendar_year else f"{year}/{(year + 1) % 100:02}"


def assign_seasons(rows: pd.DataFrame, findings: Findings) -> np.ndarray:
    """The `season` of rows from any number of files, written as `2018/19` or `2018`."""
    codes, texts = pd.factorize(rows["season"])
    names = [_standard_name(text) for text in texts]
    unreadable = [
        quoted(text) for text, name in zip(texts, names, strict=True) if text and not name
    ]
    findings.note("converted", "names of seasons replaced from the dates", unreadable)

    days = rows["date"].to_numpy("datetime64[D]")
    starts = np.array([int(name[:4] or 0) for name in names])[codes]
    spans = np.array([len(name) > 4 for name in names])[codes]
    years_in = _years(days) - starts
    outside = spans & ((years_in < 0) | (years_in > 1)) & rows["home_goals"].notna().to_numpy()
    if outside.any():
        findings.problem(
            "The date is outside the row's season. Correct one of them.",
            [
                f"{findings.place(row.file, row.row, 'date')}: {row.date:%Y-%m-%d} in {row.season}"
                for row in rows[outside].itertuples()
            ],
        )
    starts[abs(years_in) > 1] = 0  # Four digits far from the date are a code, such as 1819.
    sources = rows["source"].to_numpy()
    for league, at in rows.groupby("league").indices.items():
        known = describe(str(league))
        own = _Seasons(days[at], starts[at], spans[at])
        calendar = known.calendar_year or _plays_through_summer(own.days)
        _settle_bare_years(own, sources[at], calendar, is_known=league in LEAGUES | CUPS)
        _infer_the_rest(own, calendar, known.spans_from)
        starts[at], spans[at] = own.starts, own.spans
    codes, found = pd.factorize(2 * starts + spans)
    labels = [season_name(number // 2, calendar_year=not number % 2) for number in found]
    return np.array(labels, dtype=object)[codes]


class _Seasons(NamedTuple):
    """For each of a league's rows: its day, its season's first year or 0, and if that spans two."""

    days: np.ndarray
    starts: np.ndarray
    spans: np.ndarray


def _standard_name(text: str) -> str:
    if re.fullmatch(r"[12][0-9]{3}(\.0)?", text):
        return text[:4]
    if parts := re.fullmatch(r"\D*(\d{4}|\d\d) ?[-/_\u2013] ?(\d{4}|\d\d)\D*", text):
        year = int(parts[1])
        year += 0 if year >= 100 else 2000 if year < 50 else 1900
        with suppress(ValueError):
            return season_name(start_year(f"{year}/{parts[2]}"))
    return ""


def _settle_bare_years(
    own: _Seasons, sources: np.ndarray, calendar: bool, *, is_known: bool
) -> None:
    """A season called 2018 may be that year, 2018/19 or 2017/18. Its own days tell which."""
    bare = np.flatnonzero((own.starts > 0) & ~own.spans)
    if not len(bare):
        return
    groups = pd.factorize(sources[bare] * 10_000 + own.starts[bare])[0]
    year = np.zeros(groups.max() + 1, dtype=int)
    year[groups] = own.starts[bare]
    # Months from January of the stated year.
    months = own.days[bare].astype("datetime64[M]").astype(int) - 12 * (own.starts[bare] - 1970)
    ordered, sizes = months[np.lexsort([months, groups])], np.bincount(groups)
    # Not the very first and last, so that one mistyped year cannot move a whole season.
    ends, margin = sizes.cumsum(), sizes // 50
    first, last = ordered[ends - sizes + margin], ordered[ends - 1 - margin]

    through_summer = (first >= 0) & (first <= 4) & (last >= 8)
    into_spring = ((first >= 5) & (last >= 14)) | ((first < 0) & (last >= 2))
    elsewhere = ((first < 0) | (last >= 12)) & ~through_summer
    usually_spans = not calendar and (is_known or elsewhere.any() or own.spans.any())
    # A file that writes some seasons as 2026/27 means a calendar year by 2026.
    deliberate = np.zeros(len(year), dtype=bool)
    deliberate[groups] = np.isin(sources[bare], sources[own.spans])
    spans = into_spring | (usually_spans & ~through_summer & ~deliberate)
    own.starts[bare], own.spans[bare] = (year - (spans & (first < 5)))[groups], spans[groups]


def _infer_the_rest(own: _Seasons, calendar: bool, spans_from: int | None) -> None:
    """Give a season to the rows that state none. A league's calendar can change over the years."""
    unknown = own.starts == 0
    if not unknown.any():
        return
    days = own.days[unknown]
    spans = np.full(len(days), not calendar)
    stated = np.flatnonzero(~unknown)
    stated = stated[np.argsort(own.days[stated], kind="stable")]
    if len(stated):
        before = stated[np.maximum(np.searchsorted(own.days[stated], days, side="right") - 1, 0)]
        spans = own.spans[before]
    if spans_from:
        spans |= days >= np.datetime64(f"{spans_from}-07-01")
    starts = np.where(spans, *(_start_years(own.days, month)[unknown] for month in (7, 1)))
    if len(stated):  # Another file's word on a day beats our inference.
        same_day = own.days[before] == days
        starts[same_day], spans[same_day] = (
            own.starts[before][same_day],
            own.spans[before][same_day],
        )
    own.starts[unknown], own.spans[unknown] = starts, spans


def _years(days: np.ndarray) -> np.ndarray:
    return days.astype("datetime64[Y]").astype(int) + 1970


def _plays_through_summer(days: np.ndarray) -> bool:
    matches = np.bincount(days.astype("datetime64[M]").astype(int) % 12 + 1, minlength=13)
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
    usual[usual == np.datetime64("2020-07-01")] += 31 * _DAY  # The pandemic's late summer.
    after = np.searchsorted(resumed, usual)
    starts = np.where(
        stopped[after] < usual + _LONGEST_OVERRUN, np.maximum(usual, stopped[after] + _DAY), usual
    )
    return years[np.searchsorted(starts, dates, side="right") - 1]
