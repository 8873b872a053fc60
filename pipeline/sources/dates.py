"""Dates as people and spreadsheets write them. Day and month are never guessed."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache

import numpy as np
from dateutil import parser

from pitchcast.pipeline.config.sources import DateOrder

_TIME = r"\d{1,2}(?:[:.h]\d\d| ?[AaPp][Mm])"
_WEEKDAY = r"\(?[^\W\d]+[.,)]?"
_BEFORE = rf"'?(?:(?:{_WEEKDAY}|\d{{1,2}}:\d\d,?) )?"
_AFTER = rf"(?:[T ,_@-]+(?:at )?{_TIME}.*| ?{_WEEKDAY})?"
_YEAR_FIRST = re.compile(rf"{_BEFORE}(\d{{4}})[-/. 年] ?(\d\d?)[-/. 月] ?(\d\d?)[.日]?{_AFTER}")
_YEAR_LAST = re.compile(rf"{_BEFORE}(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{{4}}|\d\d)\.?{_AFTER}")
_YEARS = range(1850, 2200)


class UnclearDatesError(ValueError):
    """A column's dates can be read in more than one way."""

    def __init__(self, position: int, explanation: str) -> None:
        super().__init__(explanation)
        self.position = position


def parse_dates(cells: Sequence[str], *, order: DateOrder | None = None) -> np.ndarray:
    """The day in each cell, or NaT. Times and time zones are left aside.

    A date such as 25/01/2024 settles the order for the whole column. `order` is for a column that
    has none.
    """
    distinct = list(dict.fromkeys(cells))
    numeric = {cell: parts for cell in distinct if (parts := _YEAR_LAST.fullmatch(cell))}
    days = {cell: _unmistakable(cell) for cell in distinct if cell not in numeric}
    if numeric:
        _refuse_lookalikes(cells, numeric, [day for day in days.values() if day])
        day_first = _order(cells, numeric, order) == "day_first"
        for cell, parts in numeric.items():
            first, second, year = int(parts[1]), int(parts[3]), _full_year(int(parts[4]))
            days[cell] = _day(year, second, first) if day_first else _day(year, first, second)
    position = {cell: number for number, cell in enumerate(days)}
    return np.array(list(days.values()), dtype="datetime64[D]")[[position[cell] for cell in cells]]


def _order(
    cells: Sequence[str], numeric: dict[str, re.Match[str]], given: DateOrder | None
) -> DateOrder:
    day_first = [cell for cell, parts in numeric.items() if int(parts[3]) <= 12 < int(parts[1])]
    month_first = [cell for cell, parts in numeric.items() if int(parts[1]) <= 12 < int(parts[3])]
    if day_first and month_first:
        rare, usual = sorted([month_first, day_first], key=len)
        raise UnclearDatesError(
            cells.index(rare[0]),
            f"has day and month the other way round from '{usual[0]}'. Write dates as 2024-01-25.",
        )
    if day_first or month_first:
        return "day_first" if day_first else "month_first"
    # With full stops, the day comes first in every country.
    unclear = [
        cell
        for cell, parts in numeric.items()
        if parts[2] != "." and int(parts[1]) != int(parts[3])
    ]
    if unclear and not given:
        raise UnclearDatesError(
            cells.index(unclear[0]),
            "may be day first or month first, and no other date settles it. Write dates as "
            "2024-01-25, or set matches.date_order to day_first or month_first.",
        )
    return given or "day_first"


def _refuse_lookalikes(
    cells: Sequence[str], numeric: dict[str, re.Match[str]], others: Sequence[date]
) -> None:
    position = cells.index(next(iter(numeric)))
    firsts = {int(parts[1]) for parts in numeric.values()}
    short_years = {parts[4] for parts in numeric.values() if len(parts[4]) == 2}
    if len(firsts) <= 2 < len(short_years):
        raise UnclearDatesError(position, "may begin with the year. Write years with four digits.")
    # A spreadsheet set to the other order converts just the dates that it can misread.
    left_as_text = all(max(int(parts[1]), int(parts[3])) > 12 for parts in numeric.values())
    if left_as_text and len(others) >= 5 and all(day.day <= 12 for day in others):
        raise UnclearDatesError(
            position,
            "is text, while only days up to the 12th became dates, so a spreadsheet has probably "
            "swapped their day and month. Use the file as it was before it was opened.",
        )


@lru_cache(maxsize=65_536)
def _unmistakable(cell: str) -> date | None:
    if parts := _YEAR_FIRST.fullmatch(cell) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", cell):
        return _day(*map(int, parts.groups()))
    if re.fullmatch(r"[1-7]\d{4}([.,]\d+)?", cell):  # A spreadsheet's day number.
        return date(1899, 12, 30) + timedelta(days=int(cell[:5]))
    if parts := re.fullmatch(r"(\d{9,10})(000)?(\.0)?", cell):  # Unix seconds or milliseconds.
        return date(1970, 1, 1) + timedelta(seconds=int(parts[1]))
    return _with_month_name(cell) if len(cell) < 60 else None


def _with_month_name(cell: str) -> date | None:
    if not re.search("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", cell, re.IGNORECASE):
        return None
    try:
        # A part that the text lacks comes from the default, and so differs between the two.
        one, other = (
            parser.parse(cell, default=default, dayfirst=True, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 15))
        )
    except (ValueError, ArithmeticError):
        return None
    year = one.year if str(one.year) in cell else _full_year(one.year % 100)
    return _day(year, one.month, one.day) if one == other else None


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 50 else 1900)


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in _YEARS else None
    except ValueError:
        return None
