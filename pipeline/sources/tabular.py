"""Any file of rows and columns, as a header and rows of text.

The format is told from the content: delimited text, xlsx, Parquet, HTML tables or a JSON list.
"""

import codecs
import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from bs4 import BeautifulSoup, NavigableString, ParserRejectedMarkup, Tag, UnicodeDammit

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.findings import quoted
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.headers import (
    TITLE_ROWS,
    Recogniser,
    column_key,
    first_header,
    header_score,
    later_headers,
)

if TYPE_CHECKING:
    from pyarrow.parquet import RowGroupMetaData

_Grid = tuple[str, Iterable[list[str]]]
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
    content: bytes, name: str, recognises: Recogniser | None = None
) -> list[TextTable]:
    """Every table in a file's content, and at least one."""
    if content.startswith(b"PK\x03\x04"):
        grids = _unpacked(_sheets, content, name, "an xlsx workbook")
    elif content.startswith(b"PAR1"):
        grids = _unpacked(_parquet, content, name, "Parquet")
    else:
        grids = _text_grids(content, name, recognises)
    tables = [table for grid in grids if (table := _under_header(*grid, recognises))]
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
            part = TextTable(name, _header(line, name), [], [], len(line))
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


def _under_header(
    name: str, grid: Iterable[list[str]], recognises: Recogniser | None
) -> TextTable | None:
    rows, numbers, cells = [], [], 0
    for number, row in enumerate(grid, start=1):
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
    return TextTable(name, header, rows[start + 1 :], numbers[start + 1 :], len(rows[start]))


def _text_grids(content: bytes, name: str, recognises: Recogniser | None) -> list[_Grid]:
    if not content.removeprefix(codecs.BOM_UTF8):
        return []
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if decoded.contains_replacement_characters or "\0" in text[:32]:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {_FORMATS}")
    if re.match(r"\s*<(!|\?xml|(html|head|body|table|div|meta)\b)", text, re.IGNORECASE):
        return _html(text, name)
    if re.match(r"\s*(\[\s*[\[\]{]|\{)", text):
        return _json(text, name)
    return [(name, _delimited(text, name, recognises))]


def find_separator(text: str, name: str, recognises: Recogniser | None) -> str:
    """The separator under which one of the opening lines looks most like a header."""
    opening = list(islice(filter(str.strip, _lines(text[:100_000], name)), TITLE_ROWS))

    def best_header(separator: str) -> tuple[int, int]:
        rows = csv.reader((line for line in opening if separator in line), delimiter=separator)
        return max((header_score(row, recognises) for row in rows), default=(0, 0))

    return max(",;\t|", key=best_header)


def _delimited(text: str, name: str, recognises: Recogniser | None) -> Iterator[list[str]]:
    separator = find_separator(text, name, recognises)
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


def _html(text: str, name: str) -> list[_Grid]:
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
        (f"{name}, table {number}" if len(tables) > 1 else name, _html_rows(table))
        for number, table in enumerate(tables, start=1)
    ]


def _html_rows(table: Tag) -> list[list[str]]:
    """In the order of the text, since a page may leave its cells and rows unclosed."""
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


def _json(text: str, name: str) -> list[_Grid]:
    limits.MARKUP_BYTES.check(len(text), name)
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error
    if not isinstance(records, list) or not all(isinstance(item, dict) for item in records):
        raise InputError(f"{name} is JSON, but not a list with one object for each row.")
    header = list({key: None for record in records for key in record})
    limits.CELLS.check(len(header) * len(records), name)
    return [(name, [header, *(_texts(map(record.get, header)) for record in records)])]


def _unpacked(
    unpack: Callable[[bytes, str], list[_Grid]], content: bytes, name: str, kind: str
) -> list[_Grid]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return unpack(content, name)
    except InputError:
        raise
    except Exception as error:  # On damaged files these libraries raise every kind there is.
        raise InputError(f"{name} cannot be read as {kind}: {error}. {_FORMATS}") from error


def _sheets(content: bytes, name: str) -> list[_Grid]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.UNPACKED_BYTES.check(sum(item.file_size for item in archive.infolist()), name)
    sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    grids: list[_Grid] = []
    cells = characters = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
        rows = []
        for row in sheet.iter_rows(values_only=True):
            rows.append(_texts(row))
            cells += len(row)
            characters += sum(map(len, rows[-1]))
            limits.UNPACKED_TEXT.check(characters, name)
            limits.ROWS.check(len(rows), name)
            limits.CELLS.check(cells, name)
        # Empty cells at a row's end are not stored, but a header must span unnamed columns too.
        width = max(map(len, rows), default=0)
        for texts in islice(filter(any, rows), TITLE_ROWS):
            texts += [""] * (width - len(texts))
        grids.append((f"{name}, sheet '{sheet.title}'" if len(sheets) > 1 else name, rows))
    return grids


def _parquet(content: bytes, name: str) -> list[_Grid]:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    about = file.metadata
    limits.ROWS.check(about.num_rows, name)
    limits.CELLS.check(about.num_rows * about.num_columns, name)
    groups = list(map(about.row_group, range(about.num_row_groups)))
    limits.UNPACKED_BYTES.check(sum(group.total_byte_size for group in groups), name)
    # A repeated text is stored once, so each row may be as long as all the text of its group.
    longest_row = max(map(_stored_text_bytes, groups), default=0)
    at_once = 1 + limits.UNPACKED_BYTES.most // (1 + longest_row)
    rows, characters = [file.schema_arrow.names], 0
    for batch in file.iter_batches(at_once, use_threads=False):
        columns = [_texts(column.to_pylist()) for column in batch.columns]
        characters += sum(sum(map(len, column)) for column in columns)
        limits.UNPACKED_TEXT.check(characters, name)
        rows += map(list, zip(*columns, strict=True))
    return [(name, rows)]


def _stored_text_bytes(group: "RowGroupMetaData") -> int:
    chunks = map(group.column, range(group.num_columns))
    return sum(chunk.total_uncompressed_size for chunk in chunks if "BYTE" in chunk.physical_type)


def _texts(values: Iterable[object]) -> list[str]:
    return ["" if value is None else str(value) for value in values]
