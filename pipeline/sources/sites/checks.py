"""Whether a download is whole, is what was asked for, and is no worse than the copy in the store.

A status of 200 proves none of these: sites send files that are cut short or belong elsewhere.
"""

import csv
from datetime import date

import pandas as pd

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.sources.assembly import assemble
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.reader import read_sheets
from pitchcast.pipeline.sources.sites.completeness import shortfall
from pitchcast.pipeline.sources.sites.download import Entry, Summary, UnusableFileError
from pitchcast.pipeline.sources.sites.store import as_document

# Sites do correct themselves, so a small loss beside newer results is not a fault.
_LEAST_SHARE_KEPT = 0.9
# Nothing is overdue on this day, so fixtures are counted whatever their date.
_BEFORE_ANY_MATCH = date(1850, 1, 1)


def summarise(entry: Entry, content: bytes) -> Summary:
    """Read a file as a run would. Raises `UnusableFileError` unless it is the entry's, uncut."""
    require_uncut(entry, content)
    findings = Findings()
    try:
        document = as_document(entry, content)
        [sheet, *_] = read_sheets(document, MatchesSettings(), findings)
    except InputError as error:
        raise UnusableFileError("is not a table of matches", missing=True) from error
    if not entry.league:  # A list of the next days' fixtures, which may shrink to nothing.
        try:
            findings.raise_problems()
        except InputError as error:
            raise _unreadable(error) from error
        return Summary()
    if others := sorted(set(sheet.columns["league"]) - {entry.league}):
        raise UnusableFileError(
            f"holds matches of {quoted(others[0])}, not {entry.league}", missing=True
        )
    if not _is_in_season(pd.Series(sheet.columns["date"]), entry.year):
        raise UnusableFileError("holds no matches of that season", missing=True)
    matches = read_whole(document)
    return summary_of(matches, shortfall(entry, matches))


def require_uncut(entry: Entry, content: bytes) -> None:
    """Refuse a CSV file that ends inside a row, or a web page that ends inside its table."""
    if entry.file.endswith(".html") and b"</table" not in content.lower():
        raise UnusableFileError("has no whole table", missing=b"<table" not in content.lower())
    if not entry.file.endswith(".csv"):
        return
    if content.lstrip().startswith(b"<"):
        raise UnusableFileError("is a web page, not a CSV file", missing=True)
    lines = [line for line in content.splitlines() if line]
    if len(lines) > 1 and not content.endswith((b"\n", b"\r")):
        # Old files have rows that are shorter than their header, so look at the row before too.
        header, before, last = (_width(lines[at]) for at in (0, -2, -1))
        if last < min(header, before):
            raise UnusableFileError("breaks off in the middle of a row")


def read_whole(document: Document) -> pd.DataFrame:
    try:
        return assemble([document], MatchesSettings(), today=_BEFORE_ANY_MATCH).matches
    except InputError as error:
        raise _unreadable(error) from error


def summary_of(matches: pd.DataFrame, shortfall: str = "") -> Summary:
    days = matches["date"][is_played(matches)]
    last_result = f"{days.max():%Y-%m-%d}" if len(days) else ""
    return Summary(len(days), last_result, int(matches.count().sum()), shortfall)


def require_no_worse(new: Summary, old: Summary) -> None:
    lost_latest = new.results < old.results and new.last_result <= old.last_result
    if lost_latest or new.results < _LEAST_SHARE_KEPT * old.results:
        raise UnusableFileError(f"has {new.results:,} results, and our copy has {old.results:,}")
    if new.values < _LEAST_SHARE_KEPT * old.values:
        raise UnusableFileError("lacks fixtures, statistics or odds that our copy has")


def _is_in_season(days: pd.Series, year: int | None) -> bool:
    """By the median day, because a season shares a calendar year with each of its neighbours."""
    if days.empty or year is None:
        return not days.empty
    return pd.Timestamp(year, 6, 1) <= days.median() < pd.Timestamp(year + 1, 7, 1)


def _width(line: bytes) -> int:
    return len(next(csv.reader([line[: csv.field_size_limit()].decode("latin-1")])))


def _unreadable(error: InputError) -> UnusableFileError:
    first_problem = " ".join(line.strip() for line in str(error).splitlines()[:2])
    return UnusableFileError(f"cannot be read ({first_problem})")
