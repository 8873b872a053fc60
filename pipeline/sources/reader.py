"""One file's content as typed rows, each of which remembers where it came from.

Columns here are plain arrays: a data frame for each of hundreds of files would cost more than
reading them does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pitchcast.pipeline.config.sources import DateOrder, MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.matches.schema import GOALS
from pitchcast.pipeline.matches.statistics import statistics_in
from pitchcast.pipeline.sources import advice
from pitchcast.pipeline.sources.cells import Cells, each
from pitchcast.pipeline.sources.dates import UnclearDatesError, parse_dates, with_years
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.layouts import KEPT, Columns, Layout, find_columns
from pitchcast.pipeline.sources.match_rows import MatchRows, Values
from pitchcast.pipeline.sources.measurements import read_measurements
from pitchcast.pipeline.sources.names import (
    CLUBS,
    label,
    read_clubs,
    read_context,
    read_leagues,
    with_ids_for_missing_names,
)
from pitchcast.pipeline.sources.numbers import BLANKS
from pitchcast.pipeline.sources.results import read_results, read_unfinished, shootout_winners
from pitchcast.pipeline.sources.tabular import parse_tables, split_at_headers
from pitchcast.pipeline.sources.team_rows import by_venue
from pitchcast.pipeline.sources.words import is_known, says
from pitchcast.pipeline.sources.workbooks import UNCALCULATED

IGNORED_COLUMNS = "columns that are not part of the match table"


@dataclass(frozen=True)
class Sheet:
    """The rows of one table. Clubs, league and season are still as the file writes them."""

    name: str
    header: list[str]
    layout: Layout
    columns: Values
    size: int
    no_goals: str = ""
    """For a user's table with no goals: what to say if its past matches find no score."""
    seems_scored: bool = False
    """Whether such a table has columns that look like goals."""

    def __len__(self) -> int:
        return self.size


def read_sheets(
    document: Document, settings: MatchesSettings, findings: Findings, keep: Sequence[str] = ()
) -> list[Sheet]:
    """The tables of matches in a document. Bad rows are left out, and become problems."""
    found = [
        (cells, find_columns(cells, settings.columns, keep))
        for cells in _tables(document, settings, findings)
    ]
    if all(columns.missing() for _, columns in found):
        nearest = min(found, key=lambda pair: len(pair[1].missing()))
        raise InputError(advice.missing_columns(*nearest))
    others = [cells.name for cells, columns in found if columns.missing()]
    findings.note("ignored", "sheets and tables with no matches", others)
    return [
        _read(
            MatchRows(_only_matches(cells, columns, findings), columns, findings),
            document,
            settings,
        )
        for cells, columns in found
        if not columns.missing()
    ]


def _tables(document: Document, settings: MatchesSettings, findings: Findings) -> list[Cells]:
    if document.cells is not None:
        return [document.cells]
    renamed = set(map(column_key, settings.columns.values())) - {""}

    def recognises(key: str) -> bool:
        return is_known(key) or key in renamed

    encoding = settings.encoding if document.layout is None else None  # It is for users' files.
    tables = parse_tables(document.content, document.name, recognises, encoding)
    if tables[0].encoding.upper() != "UTF-8":
        reason = f"files read as {tables[0].encoding}; matches.encoding overrules this"
        findings.note("converted", reason, [document.name])
    return [
        Cells.of_table(part) for table in tables for part in split_at_headers(table, recognises)
    ]


def _read(rows: MatchRows, document: Document, settings: MatchesSettings) -> Sheet:
    cells, columns = rows.cells, rows.columns
    _check_header(rows)
    unfinished = read_unfinished(rows)
    values = read_results(rows, unfinished)
    played = ~np.isnan(values["home_goals"]) | ~rows.usable
    values |= read_clubs(rows, played) | read_context(rows)
    measured = read_measurements(cells, columns, rows.findings)
    statistics = statistics_in(measured) if unfinished.any() else []
    for column in (name for name in measured if name.partition("_")[2] in statistics):
        if column in columns.named:  # A match that has not begun may list 0 shots.
            measured[column][unfinished] = np.nan
    values |= measured

    layout = columns.layout if document.layout is None else document.layout
    values["league"], editions = read_leagues(rows, document.league)
    seasons: Sequence[str] = rows.text("season" if "season" in rows else "year")
    # The sites always put the day first.
    order = settings.date_order or (None if layout is Layout.OURS else "day_first")
    values["date"] = _dates(rows, seasons, order, played)
    if "season" not in rows and "year" not in rows:
        seasons = editions or _implied_seasons(rows, values["date"], document.season)
    values["season"] = np.array(seasons, dtype=object)
    values["row"] = cells.row_numbers
    if "venue" in rows:
        values = by_venue(rows, values)
    values |= shootout_winners(rows, values)
    if layout is Layout.FOOTBALL_DATA and not columns.has_goals():
        _drop_mistyped_years(rows, values["date"])
    if not rows.usable.all():
        values = {name: column[rows.usable] for name, column in values.items()}
    sheet = Sheet(cells.name, cells.header, layout, values, len(values["row"]))
    if layout is Layout.OURS and np.isnan(values["home_goals"]).all():
        no_goals, seems_scored = advice.missing_goals(cells, columns)
        if seems_scored or not columns.has_goals():
            return replace(sheet, no_goals=no_goals, seems_scored=seems_scored)
    return sheet


def _only_matches(cells: Cells, columns: Columns, findings: Findings) -> Cells:
    """Without totals and footnotes."""
    cells = with_ids_for_missing_names(cells, columns, findings)
    home, away = (np.array(list(map(bool, cells.text(columns.named[c]))), bool) for c in CLUBS)
    kept = home & away
    if kept.all():
        return cells
    dated = each(lambda day: any(map(str.isdigit, day)), cells.text(columns.named["date"]), bool)
    kept |= (home | away) & dated
    lines = (
        (at, " ".join(filter(None, (cells.cell(place, at) for place in range(len(cells.header))))))
        for at in np.flatnonzero(~kept).tolist()
    )
    findings.note(
        "dropped",
        "rows that are not matches",
        (
            f"{cells.name}, row {cells.row_numbers[at]}: {quoted(line)}"
            for at, line in lines
            if line
        ),
    )
    return cells.take(kept)


def _check_header(rows: MatchRows) -> None:
    """Record what was taken for what, and refuse columns that cannot be trusted."""
    cells, columns, findings = rows.cells, rows.columns, rows.findings
    places = {name.removeprefix(KEPT): at for name, at in (columns.named | columns.extra).items()}
    if "score" in places:
        places |= dict.fromkeys(GOALS, places.pop("score"))
    for names, options in columns.quotes.items():
        places |= zip(names, options[0], strict=True)
    findings.headers[cells.name] = {name: cells.header[at] for name, at in places.items()}

    used = columns.used()
    unused = {at: name for at, name in enumerate(cells.header) if name and at not in used}
    findings.ignored[cells.name] = list(unused.values())
    if columns.layout is Layout.OURS:
        cases = [f"{quoted(name)} in {cells.name}" for name in unused.values()]
        findings.note("ignored", IGNORED_COLUMNS, cases)
    first = {column_key(cells.header[at]): at for at in columns.named.values()}
    for at, name in unused.items():
        twin = first.get(column_key(name))
        if twin is not None and cells.text(twin) != cells.text(at):
            findings.refuse(
                f"{cells.name} has two columns called {quoted(name)}. Rename or remove one."
            )
    for at in sorted(set(columns.named.values())):
        if not isinstance(column := cells.columns[at], np.ndarray) and UNCALCULATED in column:
            raise InputError(
                f"{cells.name}, column {quoted(cells.header[at])}, has formulas that were never "
                "calculated, so the file holds no values for them. Open it in a spreadsheet and "
                "save it."
            )


def _dates(
    rows: MatchRows, seasons: Sequence[str], order: DateOrder | None, played: np.ndarray
) -> np.ndarray:
    cells = rows.text("date")
    if "year" in rows or not (cells and cells[0].isascii()):
        cells = with_years(
            cells, each(label, rows.text("year") if "year" in rows else seasons).tolist()
        )
    try:
        dates = parse_dates(cells, order=order, epoch=rows.cells.epoch)
    except UnclearDatesError as error:
        [case] = rows.cells.cite(rows.columns.named["date"], [error.position])
        rows.findings.refuse(f"{case} {error}")
        rows.usable[:] = False
        return np.full(len(cells), "NaT", dtype="datetime64[D]")
    if (undated := np.isnat(dates)).any():
        pending = each(_is_pending, cells, bool) & ~played
        rows.drop("date", pending, "fixtures with no date yet")
        explanation = "This is not a date. Write dates as 2024-01-25."
        rows.reject("date", undated & rows.usable, explanation)
    return dates


def _is_pending(cell: str) -> bool:
    return cell.casefold() in BLANKS or says(cell, "undecided", "unfinished", "called off")


def _implied_seasons(rows: MatchRows, dates: np.ndarray, default: str) -> Sequence[str]:
    """A file of tournaments and neutral grounds is of national teams, which play by the year."""
    if column_key(rows.heading("league")) == "tournament" and "neutral" in rows:
        return dates.astype("datetime64[Y]").astype(str).tolist()
    return [default] * len(rows)


def _drop_mistyped_years(rows: MatchRows, dates: np.ndarray) -> None:
    """A fixture list covers days. A wrong year would lend its prices to an older match."""
    if rows.usable.any():
        days = dates.astype(float)
        astray = abs(days - np.median(days[rows.usable])) > 360
        rows.drop("date", astray, "fixtures dated a year or more from the rest")
