"""Any file of rows and columns, as a header and rows of text.

The format is told from the content: delimited text, xlsx, Parquet, HTML tables or JSON.
"""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.findings import quoted
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.decoding import decode
from pitchcast.pipeline.sources.headers import (
    TITLE_ROWS,
    Recogniser,
    column_key,
    first_header,
    header_score,
    later_headers,
)
from pitchcast.pipeline.sources.nested import json_rows
from pitchcast.pipeline.sources.workbooks import USUAL_EPOCH, Grid, parquet_grids, workbook_grids

if TYPE_CHECKING:
    from bs4 import Tag

_FORMATS = "Save it as CSV, TSV, xlsx or Parquet."


@dataclass(frozen=True)
class TextTable:
    """The rows under a header, without the blank ones. Rows may be shorter or longer than it."""

    name: str
    header: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    """As a spreadsheet would show them."""
    width: int
    """The cells in the header's line, named or not."""
    epoch: date = USUAL_EPOCH
    encoding: str = "UTF-8"

    def column(self, position: int) -> list[str]:
        return [row[position].strip() if position < len(row) else "" for row in self.rows]

    def cite(self, position: int, rows: Iterable[int]) -> Iterator[str]:
        """Where the cells of a column are and what they hold, for a message."""
        for row in rows:
            cell = "".join(self.rows[row][position : position + 1])
            yield (
                f"{self.name}, row {self.row_numbers[row]}, "
                f"column {quoted(self.header[position])}: {quoted(cell)}"
            )


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES.most + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    limits.FILE_BYTES.check(len(content), path)
    return content


def read_table(path: Path | str, recognises: Recogniser | None = None) -> TextTable:
    """The table in a file; of several sheets, the one with the likeliest header."""
    tables = parse_tables(read_bytes(Path(path)), str(path), recognises)
    return max(tables, key=lambda table: header_score(table.header, recognises))


def parse_tables(
    content: bytes, name: str, recognises: Recogniser | None = None, encoding: str | None = None
) -> list[TextTable]:
    """Every table in a file's content, and at least one."""
    if content.startswith(b"PK\x03\x04"):
        grids = _unpacked(workbook_grids, content, name, "an xlsx workbook")
    elif content.startswith(b"PAR1"):
        grids = _unpacked(parquet_grids, content, name, "Parquet")
    else:
        grids = _text_grids(content, name, recognises, encoding)
    tables = [table for grid in grids if (table := _under_header(grid, recognises))]
    if not tables:
        raise InputError(f"{name} is empty.")
    return tables


def split_at_headers(table: TextTable, recognises: Recogniser) -> list[TextTable]:
    """The parts of a table that was pasted together, one for each distinct header."""
    starts = later_headers(table.header, table.rows, recognises)
    if not starts:
        return [table]
    parts: dict[tuple[str, ...], TextTable] = {}
    for start, end in zip([-1, *starts], [*starts, len(table.rows)], strict=True):
        part = replace(table, rows=[], row_numbers=[])
        if start >= 0:
            line = table.rows[start]
            name = f"{table.name} (header in row {table.row_numbers[start]})"
            part = replace(part, name=name, header=_header(line, name), width=len(line))
        part = parts.setdefault(tuple(map(column_key, part.header)), part)
        part.rows.extend(table.rows[start + 1 : end])
        part.row_numbers.extend(table.row_numbers[start + 1 : end])
        limits.TABLES.check(len(parts), table.name)
    return list(parts.values())


def _header(line: list[str], name: str) -> list[str]:
    header = [cell.strip() for cell in line]
    while not header[-1]:
        header.pop()
    limits.COLUMNS.check(len(header), name)
    return header


def _under_header(grid: Grid, recognises: Recogniser | None) -> TextTable | None:
    name, rows, numbers, cells = grid.name, [], [], 0
    for number, row in enumerate(grid.rows, start=1):
        cells += len(row)
        if number % 1000 == 0:
            limits.ROWS.check(number, name)
            limits.CELLS.check(cells, name)
        if any(map(str.strip, row)):
            rows.append(row)
            numbers.append(number)
    if not rows:
        return None
    start = first_header(rows, recognises)
    header = _header(rows[start], name)
    limits.CELLS.check(len(header) * len(rows), name)
    below = slice(start + 1, None)
    width = len(rows[start])
    return TextTable(name, header, rows[below], numbers[below], width, grid.epoch, grid.encoding)


def _text_grids(
    content: bytes, name: str, recognises: Recogniser | None, encoding: str | None
) -> list[Grid]:
    text, encoding = decode(content, name, encoding)
    if re.match(r"\s*<(!|\?xml|(html|head|body|table|div|meta)\b)", text, re.IGNORECASE):
        grids = _html(text, name)
    elif re.match(r"\s*(\[\s*[\[\]{]|\{)", text):
        grids = [Grid(name, json_rows(text, name, recognises))]
    else:
        grids = [Grid(name, _delimited(text, name, recognises))]
    return [grid._replace(encoding=encoding) for grid in grids]


def find_separator(text: str, name: str, recognises: Recogniser | None) -> str:
    """The separator under which one of the opening lines looks most like a header."""
    opening = list(islice(filter(str.strip, _lines(text[:100_000], name)), TITLE_ROWS))

    def best_header(separator: str) -> tuple[int, int]:
        rows = csv.reader((line for line in opening if separator in line), delimiter=separator)
        return max((header_score(row, recognises) for row in rows), default=(0, 0))

    found = [mark for mark in ",;\t|" if any(mark in line for line in opening)] or [","]
    return max(found, key=best_header) if found[1:] else found[0]


def _delimited(text: str, name: str, recognises: Recogniser | None) -> Iterator[list[str]]:
    separator = find_separator(text, name, recognises)
    if len(text) > limits.ROWS.most:
        limits.ROWS.check(max(text.count("\n"), text.count("\r")), name)
        limits.CELLS.check(text.count(separator), name)
    # Strict, because an unclosed quote would otherwise swallow the following rows in silence.
    reader = csv.reader(_lines(text, name), delimiter=separator, skipinitialspace=True, strict=True)
    finished = 0
    try:
        for row in reader:
            finished += 1
            yield row
    except csv.Error as error:
        raise InputError(
            f"{name}, row {finished + 1}: {error}. Look for a stray or unclosed quotation mark."
        ) from error


def _lines(text: str, name: str) -> Iterator[str]:
    # Not StringIO, which takes four bytes for each character.
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")
    while line := stream.readline(limits.LINE_LENGTH.most + 1):
        limits.LINE_LENGTH.check(len(line), name)
        yield line


def _html(text: str, name: str) -> list[Grid]:
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    limits.MARKUP_BYTES.check(len(text), name)
    limits.MARKUP_TAGS.check(text.count("<"), name)
    try:
        with warnings.catch_warnings(action="ignore"):
            page = BeautifulSoup(text, "html.parser")
    except ParserRejectedMarkup as error:
        raise InputError(f"{name} is not readable HTML. {_FORMATS}") from error
    tables = page.find_all("table")
    if not tables:
        raise InputError(f"{name} is a web page with no table, perhaps from a failed download.")
    limits.TABLES.check(len(tables), name)
    return [
        Grid(f"{name}, table {number}" if len(tables) > 1 else name, _html_rows(table))
        for number, table in enumerate(tables, start=1)
    ]


def _html_rows(table: "Tag") -> list[list[str]]:
    """In the order of the text, since a page may leave its cells and rows unclosed."""
    from bs4 import NavigableString, Tag

    rows: list[list[list[str]]] = []
    for node in table.descendants:
        kind = node.name if isinstance(node, Tag) else type(node)
        if kind == "table":  # Then this one only lays out the page.
            return []
        if kind == "tr":
            rows.append([])
        elif kind in ("th", "td") and rows:
            rows[-1].append([])
        elif kind is NavigableString and rows and rows[-1]:
            rows[-1][-1].append(str(node).strip())
    return [[" ".join(texts) for texts in row] for row in rows]


def _unpacked(
    unpack: Callable[[bytes, str], list[Grid]], content: bytes, name: str, kind: str
) -> list[Grid]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return unpack(content, name)
    except InputError:
        raise
    except Exception as error:  # On damaged files these libraries raise every kind there is.
        raise InputError(f"{name} cannot be read as {kind}: {error}. {_FORMATS}") from error
