"""Dates as people and spreadsheets write them. Day and month are never guessed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from unicodedata import normalize

import numpy as np
from dateutil import parser

from pitchcast.pipeline.config.sources import DateOrder
from pitchcast.pipeline.sources.words import WORDS
from pitchcast.pipeline.sources.workbooks import USUAL_EPOCH

_TIME = r"\d{1,2}(?:[:.h]\d\d| ?[AaPp][Mm])"
_WEEKDAY = r"\(?[^\W\d]+(?:・[^\W\d]+)?[.,)]{0,2}"
_BEFORE = rf"'?(?:(?:{_WEEKDAY}|\d{{1,2}}:\d\d,?) )?"
_AFTER = rf"(?: ?{_WEEKDAY})?(?:[T ,_@-]+(?:at )?{_TIME}.*)?"
_YEAR_FIRST = re.compile(
    rf"{_BEFORE}(\d{{4}})[-/. 年년] ?(\d\d?)[-/. 月월] ?(\d\d?)[.日일]?{_AFTER}"
)
_YEAR_LAST = re.compile(rf"{_BEFORE}(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{{4}}|\d\d)\.?{_AFTER}")
_ALL_ISO = re.compile(r"(?:(?:19|20)[0-9]{2}-[0-9]{2}-[0-9]{2},)*+")
_NO_YEAR = re.compile(rf"(\d\d?)[/.月월] ?(\d\d?)[.日일]?{_AFTER}")
_SHORT_YEAR_FIRST = re.compile(r"\d\d([/.]\d\d?[/.]\d\d?(?!\d).*)")
_YEARS = range(1850, 2200)


class UnclearDatesError(ValueError):
    """A column's dates can be read in more than one way."""

    def __init__(self, position: int, explanation: str) -> None:
        super().__init__(explanation)
        self.position = position


class _Months(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *others.split())
        for english, others in zip(parser.parserinfo.MONTHS, WORDS["months"], strict=True)
    ]
    JUMP = [*parser.parserinfo.JUMP, "de", "del"]  # noqa: RUF012


_PARSER = parser.parser(_Months())
_MONTH = re.compile("|".join(name for names in _Months.MONTHS for name in names), re.IGNORECASE)


def with_years(cells: Sequence[str], years: Sequence[str]) -> list[str]:
    """Complete dates such as `02/21(金)` and `24/02/21(金)`, where another column has the year."""

    def complete(cell: str, year: str) -> str:
        cell = normalize("NFKC", cell)
        if not re.match("[0-9]{4}", year):
            return cell
        if len(year) == 4 and (parts := _NO_YEAR.fullmatch(cell)):
            return f"{year[:4]}-{parts[1]}-{parts[2]}"
        if _SHORT_YEAR_FIRST.fullmatch(cell) and int(cell[:2]) - int(year[2:4]) in (0, 1):
            return f"{year[:2]}{cell}"
        return cell

    return [complete(cell, year) for cell, year in zip(cells, years, strict=True)]


def parse_dates(
    cells: Sequence[str], *, order: DateOrder | None = None, epoch: date = USUAL_EPOCH
) -> np.ndarray:
    """The day in each cell, or NaT. Times and time zones are left aside.

    A date such as 25/01/2024 settles the order for the whole column. `order` is for a column that
    has none. A spreadsheet's day numbers count from `epoch`.
    """
    if _ALL_ISO.fullmatch(",".join([*dict.fromkeys(cells), ""])):
        with suppress(ValueError):  # Then look at each, to find the day that does not exist.
            return np.array(cells, dtype="datetime64[D]")
    plain = {cell: " ".join(normalize("NFKC", cell).split()) for cell in dict.fromkeys(cells)}
    cells, distinct = list(map(plain.__getitem__, cells)), list(dict.fromkeys(plain.values()))
    numeric = {cell: parts for cell in distinct if (parts := _YEAR_LAST.fullmatch(cell))}
    days = {cell: _unmistakable(cell, epoch) for cell in distinct if cell not in numeric}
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
def _unmistakable(cell: str, epoch: date) -> date | None:
    if parts := _YEAR_FIRST.fullmatch(cell) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", cell):
        return _day(*map(int, parts.groups()))
    if re.fullmatch(r"[1-7]\d{4}([.,]\d+)?", cell):  # A spreadsheet's day number.
        return epoch + timedelta(days=int(cell[:5]))
    if parts := re.fullmatch(r"(\d{9,10})(000)?(\.0)?", cell):  # Unix seconds or milliseconds.
        return date(1970, 1, 1) + timedelta(seconds=int(parts[1]))
    return _with_month_name(cell) if len(cell) < 60 else None


def _with_month_name(cell: str) -> date | None:
    cell = re.sub(r"\(.*?\)|\[.*?\]", " ", cell)  # A weekday, a week's number or a remark.
    if not _MONTH.search(cell):
        return None
    try:
        # A part that the text lacks comes from the default, and so differs between the two.
        one, other = (
            _PARSER.parse(cell, default=default, dayfirst=True, ignoretz=True).date()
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
