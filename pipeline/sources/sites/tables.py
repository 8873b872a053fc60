"""Downloading a file that is already a table of matches."""

from functools import partial
from typing import TYPE_CHECKING

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.progress import Advance
from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.sources.reader import read_sheets
from pitchcast.pipeline.sources.sites.download import BadResponseError, Download, Entry
from pitchcast.pipeline.sources.sites.store import as_document

if TYPE_CHECKING:
    from pitchcast.pipeline.sources.sites.http import Client


def table_download(entry: Entry, base: str, path: str) -> Download:
    return Download(entry, partial(_fetch, entry, base, path))


def _fetch(entry: Entry, base: str, path: str, client: "Client", advance: Advance) -> bytes:
    content = client.get(base, path)
    check_table(entry, content, base.rstrip("/") + path)
    return content


def check_table(entry: Entry, content: bytes, url: str) -> None:
    """Refuse anything but matches of the league and season that were asked for."""
    if entry.file.endswith(".csv") and content.lstrip().startswith(b"<"):
        raise BadResponseError(f"{url} is a web page, not a CSV file.", missing=True)
    try:
        [sheet, *_] = read_sheets(as_document(entry, content), MatchesSettings(), Findings())
    except InputError as error:
        raise BadResponseError(f"{url} is not a table of matches.", missing=True) from error
    if not entry.league:
        return
    if others := sorted(set(sheet.columns["league"]) - {entry.league}):
        raise BadResponseError(
            f"{url} holds matches of {quoted(others[0])}, not {entry.league}.", missing=True
        )
    years = {day.year for day in sheet.columns["date"].tolist()}
    if not years or (entry.year and entry.year not in years):
        raise BadResponseError(f"{url} holds no matches of that season.", missing=True)
