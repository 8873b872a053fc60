"""Named columns of a user's table, which may have millions of rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.csv_text import unescape
from pitchcast.pipeline.matches.clubs import tidy_name
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.limits import NAME_LENGTH, Limit
from pitchcast.pipeline.sources.numbers import BLANKS, parse_number, thousands_mark
from pitchcast.pipeline.sources.tabular import TextTable, find_separator, parse_tables, read_bytes

TABLE_BYTES = Limit(1_000_000_000, "bytes in a table", "Give one match, with fewer columns.")
TABLE_ROWS = Limit(8_000_000, "rows", "Give one match, or fewer frames a second.")
NAMES = Limit(100_000, "names in a column", "Check that the header fits the columns.")
# Beyond this, cell-by-cell reading is too slow, and no spreadsheet has touched the file anyway.
_BULK_BYTES = 20_000_000
_OPENING_BYTES = 100_000
_CLOCK = re.compile(r"(?:0 days )?(?:(\d{1,2}):)?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)")

_UNITS = {
    spelling: unit
    for unit, spellings in {
        "m": "m metres meters",
        "cm": "cm",
        "yd": "yd yds yards",
        "ft": "ft feet",
    }.items()
    for spelling in spellings.split()
}
_NAMES = {
    "period": "period periodid half",
    "time": "time times timeseconds timesec seconds timestamp t",
    "player": "player playername name jerseynumber shirtnumber",
    "player_id": "playerid",
    "team": "team teamname club teamid",
    "x": " ".join(["x", *(f"x{unit}" for unit in _UNITS), "posx positionx startx"]),
    "y": " ".join(["y", *(f"y{unit}" for unit in _UNITS), "posy positiony starty"]),
    "position": "position role",
    "in_play": "inplay ballinplay ballstate ballstatus",
    "type": "type typename event eventtype action",
    "result": "result resultname subtype",
}
_KEYS = frozenset(key for keys in _NAMES.values() for key in keys.split())


@dataclass(frozen=True)
class NamedColumns:
    """Text under our names, indexed by the row numbers that a spreadsheet would show."""

    path: Path
    header: list[str]
    cells: pd.DataFrame

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    @property
    def unit(self) -> str | None:
        """The unit that the heading of x states, as in `X (yards)`."""
        place = _places(self.header).get("x")
        return None if place is None else _UNITS.get(column_key(self.header[place])[1:])

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self]:
            raise InputError(
                f"{self.path} has no column for {', '.join(missing)}. It needs {', '.join(names)}, "
                f"and its header is: {tidy_name(', '.join(self.header))[:300]}."
            )

    def refuse(self, name: str, wrong: np.ndarray | pd.Series, expected: str) -> None:
        """Stop at the first row that is `wrong`, if there is one."""
        if wrong.any():
            row = self.cells.index[np.argmax(wrong)]
            found = tidy_name(self.cells.loc[row, name])[:60]
            raise InputError(f"{self.path}, row {row}: {name} is '{found}'. Expected {expected}.")

    def names(self, name: str) -> pd.Categorical:
        """Tidy text, empty where unknown. Spellings that differ only in case become the first."""
        if name not in self:
            return pd.Categorical.from_codes(np.zeros(len(self.cells), dtype=np.int8), [""])
        codes, texts = pd.factorize(self.cells[name])
        NAMES.check(len(texts), f"{self.path}, {name}")
        self.refuse(name, (texts.str.len() > NAME_LENGTH)[codes], f"under {NAME_LENGTH} characters")
        # Data frames write a column of numbers that has gaps as 7.0.
        tidy = [re.sub(r"^(\d+)\.0$", r"\1", tidy_name(unescape(text))) for text in texts]
        spellings = dict.fromkeys(BLANKS, "")
        merged = pd.Categorical([spellings.setdefault(text.casefold(), text) for text in tidy])
        return merged[codes]

    def numbers(self, name: str) -> np.ndarray:
        """Floats, NaN where unknown. A time may also be `mm:ss` or `h:mm:ss`."""
        if name not in self:
            return np.full(len(self.cells), np.nan)
        cells = self.cells[name]
        if isinstance(cells.dtype, pd.CategoricalDtype):
            values = _parse(cells.cat.categories.to_series(), name)[cells.cat.codes]
        else:
            values = _parse(cells, name)
        self.refuse(name, np.isinf(values), "seconds or mm:ss" if name == "time" else "a number")
        return values

    def choices(self, name: str, meanings: Mapping[str, object], expected: str) -> np.ndarray:
        """What each cell means, by its `column_key`."""
        cells = self.names(name)
        keys = pd.Series([column_key(text) for text in cells.categories])
        self.refuse(name, ~keys.isin(list(meanings)).to_numpy()[cells.codes], expected)
        return keys.map(meanings).to_numpy()[cells.codes]


def read_columns(path: Path) -> NamedColumns:
    TABLE_BYTES.check(path.stat().st_size, path)
    if path.stat().st_size > _BULK_BYTES and path.suffix.lower() not in {".xlsx", ".parquet"}:
        header, cells = _read_in_bulk(path)
    else:
        table = _only_table(path)
        header = table.header
        columns = {name: table.column(place) for name, place in _places(header).items()}
        cells = pd.DataFrame(columns, index=table.row_numbers, dtype=str)
        for row, number in zip(table.rows, table.row_numbers, strict=True):
            if any(map(str.strip, row[len(header) :])):
                raise InputError(
                    f"{path}, row {number} has more cells than the header. Put quotation marks "
                    "around any name or number that contains the separator."
                )
    if "player_id" in cells and "player" not in cells:
        cells = cells.rename(columns={"player_id": "player"})
    if "time" in cells:
        # Files joined end to end repeat their header.
        cells = cells[cells["time"] != header[_places(header)["time"]]]
    return NamedColumns(path, header, cells)


def column_names(path: Path) -> set[str]:
    """Which of our columns a text file has, judged from its opening."""
    try:
        return set(_places(_opening(path)[1].header))
    except InputError:  # Then it is some other file that happens to share the folder.
        return set()


def _only_table(path: Path) -> TextTable:
    tables = parse_tables(read_bytes(path), str(path), _KEYS.__contains__)
    timed = [table for table in tables if "time" in _places(table.header)]
    if len(timed) > 1:
        raise InputError(
            f"{timed[0].name} and {timed[1].name} both have times. Put the whole match on one "
            "sheet, with a 'period' column, and any events in a file of their own."
        )
    return (timed or tables)[0]


def _places(header: Sequence[str]) -> dict[str, int]:
    keys = [column_key(name) for name in header]
    found = {name: [key for key in known.split() if key in keys] for name, known in _NAMES.items()}
    return {name: keys.index(matches[0]) for name, matches in found.items() if matches}


def _opening(path: Path) -> tuple[bytes, TextTable]:
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if len(opening) == _OPENING_BYTES:
        opening = opening[: opening.rfind(b"\n")]
    return opening, parse_tables(opening, str(path), _KEYS.__contains__)[0]


def _read_in_bulk(path: Path) -> tuple[list[str], pd.DataFrame]:
    text, opening = _opening(path)
    if not opening.rows or not _places(opening.header):
        return opening.header, pd.DataFrame(columns=list(_places(opening.header)), dtype=str)
    first_row = opening.row_numbers[0]
    wanted = {f"f{place}": name for name, place in _places(opening.header).items()}
    separator = find_separator(text.decode(errors="replace"), str(path), _KEYS.__contains__)
    batches, rows = [], 0
    blank_rows: list[int] = []

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.replace(separator, "").strip() or len(blank_rows) > TABLE_ROWS.most:
            return "error"
        blank_rows.append(row.number)
        return "skip"

    try:
        reader = pyarrow.csv.open_csv(
            path,
            # Rows are only numbered on one thread.
            pyarrow.csv.ReadOptions(
                skip_rows=first_row - 1, autogenerate_column_names=True, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=skip_if_blank
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=list(wanted), column_types=dict.fromkeys(wanted, pa.string())
            ),
        )
        for batch in reader:
            batches.append(_compact(batch, wanted))
            TABLE_ROWS.check(rows := rows + len(batch), path)
    except (pa.ArrowInvalid, pa.ArrowKeyError) as error:
        raise InputError(
            f"{path}: {tidy_name(str(error))[:300]}. A file this large must be UTF-8, with the "
            "same number of cells in every row."
        ) from error
    cells = pa.Table.from_batches(batches).to_pandas()
    cells.index = pd.RangeIndex(first_row, first_row + rows + len(blank_rows)).drop(blank_rows)
    return opening.header, cells[cells.pop("filled")]


def _compact(batch: pa.RecordBatch, names: Mapping[str, str]) -> pa.RecordBatch:
    """Trimmed text under our names. All but x and y repeat, so they are stored as categories."""
    texts = {name: pc.utf8_trim_whitespace(batch[key]) for key, name in names.items()}
    filled = reduce(pc.or_, (pc.not_equal(text, "") for text in texts.values()))
    repeating = {name: texts[name].dictionary_encode() for name in texts.keys() - {"x", "y"}}
    return pa.record_batch(texts | repeating | {"filled": filled})


def _parse(cells: pd.Series, name: str) -> np.ndarray:
    """Floats, with infinity for what is not a number."""
    try:
        return cells.mask(cells == "").astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    except pa.ArrowInvalid:
        codes, texts = pd.factorize(cells)
        # 12,345 is a decimal if every number has its comma, as when all have three places.
        always = all("," in text for text in texts if text[-1:].isdigit())
        mark = "." if always else thousands_mark(texts)
        parsed = [
            _seconds(text) if name == "time" and ":" in text else parse_number(text, mark)
            for text in texts
        ]
        return np.array([np.inf if value is None else value for value in parsed])[codes]


def _seconds(text: str) -> float | None:
    clock = _CLOCK.fullmatch(text)
    if not clock:
        return None
    return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
