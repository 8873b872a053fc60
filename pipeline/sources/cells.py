"""A table of matches column by column, whether it came from a file or from a DataFrame."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress, islice, zip_longest
from typing import Any, Self

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.findings import quoted
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.nested import unnest_columns
from pitchcast.pipeline.sources.numbers import BLANKS, parse_number, parse_numbers, thousands_mark
from pitchcast.pipeline.sources.tabular import TextTable
from pitchcast.pipeline.sources.workbooks import USUAL_EPOCH

Column = Sequence[str] | np.ndarray
"""Text, or the floats of a DataFrame, which need no parsing."""


@dataclass(frozen=True)
class Cells:
    """Columns under a header. A column is known by its place in the header."""

    name: str
    header: list[str]
    columns: list[Column]
    row_numbers: np.ndarray
    """As a spreadsheet would show them."""
    too_long: np.ndarray
    """Which rows go on past the header."""
    slipped: np.ndarray
    """Which of those have a number there, as an unquoted 1,5 or 1,034 leaves."""
    thousands: str = ","
    epoch: date = USUAL_EPOCH

    @classmethod
    def of_table(cls, table: TextTable) -> Self:
        rows, width = table.rows, len(table.header)
        too_long, slipped = np.zeros((2, len(rows)), dtype=bool)
        for at, row in enumerate(rows):
            if len(row) > width and "".join(row[width:]).strip():
                number = parse_number("".join(row[table.width :][:1]))
                too_long[at], slipped[at] = True, number is not None and not np.isnan(number)
        columns: list[Any] = list(islice(zip_longest(*rows, fillvalue=""), width))
        columns += [("",) * len(rows)] * (width - len(columns))
        header, columns = unnest_columns(table.header, columns, table.name)
        numbers = np.array(table.row_numbers, dtype=int)
        return cls(
            table.name, header, columns, numbers, too_long, slipped, _mark(columns), table.epoch
        )

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, name: str) -> Self:
        """Rows are numbered as in the file that the frame would be saved as."""
        limits.ROWS.check(len(frame), name)
        limits.COLUMNS.check(frame.shape[1], name)
        limits.CELLS.check(frame.size, name)
        header = [str(label).strip() for label in frame.columns]
        columns: list[Any] = [_column(values) for _, values in frame.items()]
        header, columns = unnest_columns(header, columns, name)
        none = np.zeros(len(frame), dtype=bool)
        return cls(name, header, columns, np.arange(len(frame)) + 2, none, none, _mark(columns))

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, kept: np.ndarray) -> Self:
        """The rows where `kept` is true."""
        flags = kept.tolist()
        return replace(
            self,
            columns=[
                column[kept] if isinstance(column, np.ndarray) else list(compress(column, flags))
                for column in self.columns
            ],
            row_numbers=self.row_numbers[kept],
            too_long=self.too_long[kept],
            slipped=self.slipped[kept],
        )

    def text(self, place: int) -> list[str]:
        column = self.columns[place]
        if isinstance(column, np.ndarray):
            return _texts(*pd.factorize(column))
        return list(map(str.strip, column))

    def distinct(self, place: int) -> set[str]:
        """The different cells of a column, without the blank ones."""
        column = self.columns[place]
        cells = set(self.text(place) if isinstance(column, np.ndarray) else column)
        return {cell.strip() for cell in cells if cell.strip().casefold() not in BLANKS}

    def is_empty(self, place: int) -> bool:
        column = self.columns[place]
        if isinstance(column, np.ndarray):
            return bool(np.isnan(column).all())
        return all(cell.strip().casefold() in BLANKS for cell in column)

    def numbers(self, place: int, thousands: str = "") -> tuple[np.ndarray, list[int]]:
        """A column as floats with NaN for unknown, and the rows that are not numbers."""
        column = self.columns[place]
        if not isinstance(column, np.ndarray):
            return parse_numbers(column, thousands=thousands)
        infinite = np.isinf(column)
        return np.where(infinite, np.nan, column), np.flatnonzero(infinite).tolist()

    def cell(self, place: int, row: int) -> str:
        return _as_text(self.columns[place][row])

    def cite(self, place: int, rows: Iterable[int]) -> Iterator[str]:
        """Where the cells of a column are and what they hold, for a message."""
        for row in rows:
            yield (
                f"{self.name}, row {self.row_numbers[row]}, "
                f"column {quoted(self.header[place])}: {quoted(self.cell(place, row))}"
            )


def each(
    function: Callable[[Any], Any], cells: Sequence[Any] | np.ndarray, dtype: type = object
) -> np.ndarray:
    """`function` of every cell, called once for each distinct one."""
    position = {cell: at for at, cell in enumerate(dict.fromkeys(cells))}
    rows = np.fromiter(map(position.__getitem__, cells), dtype=np.intp, count=len(cells))
    return np.array(list(map(function, position)), dtype=dtype)[rows]


def _mark(columns: Iterable[Column]) -> str:
    texts = (column for column in columns if not isinstance(column, np.ndarray))
    return thousands_mark(cell for text in texts if "," in "".join(text) for cell in set(text))


def _column(values: pd.Series) -> Column:
    if values.dtype.kind in "iuf":
        # A narrow float is saved as its shortest decimal: 0.1, not 0.10000000149.
        narrow = values.dtype.kind == "f" and values.dtype.itemsize < 8
        return (values.astype(str) if narrow else values).to_numpy(float, na_value=np.nan)
    if values.dtype.kind == "M":
        codes, days = pd.factorize(values.dt.tz_localize(None))
        return _texts(codes, days.to_numpy("datetime64[D]").astype(str))
    return _texts(*pd.factorize(values.astype(str) if values.dtype == object else values))


def _texts(codes: np.ndarray, distinct: Any) -> list[str]:
    """A factorized column as text. The code of a missing value is -1."""
    return np.array([*map(_as_text, distinct.tolist()), ""], dtype=object)[codes].tolist()


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return str(value)
