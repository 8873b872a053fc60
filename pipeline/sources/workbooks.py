"""xlsx workbooks and Parquet files as rows of text."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.headers import TITLE_ROWS

if TYPE_CHECKING:
    from pyarrow.parquet import RowGroupMetaData

USUAL_EPOCH = date(1899, 12, 30)
UNCALCULATED = "#UNCALCULATED"
"""What stands for a formula whose value the workbook does not hold."""


class Grid(NamedTuple):
    """The lines of one table, with any titles above its header."""

    name: str
    rows: Iterable[list[str]]
    epoch: date = USUAL_EPOCH
    """The day that a spreadsheet's day numbers count from."""
    encoding: str = "UTF-8"


def workbook_grids(content: bytes, name: str) -> list[Grid]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.UNPACKED_BYTES.check(sum(item.file_size for item in archive.infolist()), name)
        parts = (part for part in archive.namelist() if "worksheets/" in part)
        has_formulas = any(b"</f>" in archive.read(part) for part in parts)
    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    formulas = load_workbook(io.BytesIO(content), read_only=True) if has_formulas else None
    grids = []
    cells = characters = 0
    for sheet in book.worksheets:
        rows = []
        for row in _values(sheet, formulas[sheet.title] if formulas else None):
            rows.append(_texts(row))
            cells += len(rows[-1])
            characters += sum(map(len, rows[-1]))
            limits.UNPACKED_TEXT.check(characters, name)
            limits.ROWS.check(len(rows), name)
            limits.CELLS.check(cells, name)
        # Empty cells at a row's end are not stored, but a header must span unnamed columns too.
        width = max(map(len, rows), default=0)
        for texts in islice(filter(any, rows), TITLE_ROWS):
            texts += [""] * (width - len(texts))
        title = f"{name}, sheet '{sheet.title}'" if len(book.worksheets) > 1 else name
        grids.append(Grid(title, rows, book.epoch.date()))
    return grids


def _values(sheet: Any, formulas: Any) -> Iterator[Iterable[object]]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    if formulas is None:
        yield from sheet.iter_rows(values_only=True)
        return
    formulas.reset_dimensions()
    for row, written in zip(sheet.iter_rows(), formulas.iter_rows(), strict=True):
        # A formula that gave empty text is stored as text, and one that never ran as a number.
        yield (
            UNCALCULATED
            if (source.data_type, cell.data_type, cell.value) == ("f", "n", None)
            else cell.value
            for cell, source in zip(row, written, strict=True)
        )


def parquet_grids(content: bytes, name: str) -> list[Grid]:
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
    return [Grid(name, rows)]


def _stored_text_bytes(group: "RowGroupMetaData") -> int:
    chunks = map(group.column, range(group.num_columns))
    return sum(chunk.total_uncompressed_size for chunk in chunks if "BYTE" in chunk.physical_type)


def _texts(values: Iterable[object]) -> list[str]:
    return ["" if value is None else str(value) for value in values]
