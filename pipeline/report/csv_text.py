"""CSV in which users' text stays text when a spreadsheet opens it."""

import io
import re

import pandas as pd
import pyarrow as pa
from pyarrow import csv

_FORMULA_START = r"'*[=+\-@\t\r]"


def to_csv(frame: pd.DataFrame) -> str:
    """The frame as CSV, with an apostrophe before any text that would run as a formula."""
    headings = _as_text(frame.columns.to_series())
    text = {
        name: _as_text(frame[name]) for name in frame.select_dtypes(exclude=["number", "datetime"])
    }
    days = {
        name: pa.array(frame[name]).cast(pa.date32()) for name in frame.select_dtypes("datetime")
    }
    columns = [days.get(name, text.get(name, frame[name])) for name in frame]
    # Arrow writes ten times faster than pandas, but quotes all text or none.
    quotes = any(values.str.contains('[",\r\n]').any() for values in text.values())
    body = io.BytesIO()
    csv.write_csv(
        pa.table([pa.array(values, from_pandas=True) for values in columns], list(headings)),
        body,
        csv.WriteOptions(include_header=False, quoting_style="needed" if quotes else "none"),
    )
    header = pd.DataFrame(columns=headings).to_csv(index=False, lineterminator="\n")
    return header + body.getvalue().decode()


def unescape(text: str) -> str:
    """The original of a cell that `to_csv` wrote."""
    return text[1:] if re.match(f"'{_FORMULA_START}", text) else text


def _as_text(values: pd.Series) -> pd.Series:
    text = values.astype("str")
    # A column of mixed values may hold negative numbers, which must stay numbers.
    risky = text.str.match(_FORMULA_START) & ~text.str.fullmatch(r"-\d+(\.\d+)?(e-?\d+)?")
    return text.mask(risky, "'" + text) if risky.any() else text
