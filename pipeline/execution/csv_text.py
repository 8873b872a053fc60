"""CSV in which users' text stays text when a spreadsheet opens it."""

import io
import re

import pandas as pd
import pyarrow as pa
from pyarrow import csv

_FORMULA_START = r"'*[=+\-@\t\r]"


def to_csv(frame: pd.DataFrame) -> bytes:
    """The frame as UTF-8 CSV, with an apostrophe before any text that would run as a formula."""
    headings = _as_text(frame.columns.to_series())
    columns, needs_quotes = {}, False
    for name in frame.select_dtypes("datetime"):
        columns[name] = pa.array(frame[name]).cast(pa.date32())
    for name in frame.select_dtypes(exclude=["number", "datetime"]):
        # Each distinct value is escaped once: a match's player masses are three million rows.
        codes, distinct = pd.factorize(frame[name])
        text = _as_text(pd.Series(distinct))
        columns[name] = pa.DictionaryArray.from_arrays(codes, pa.array(text), mask=codes < 0)
        needs_quotes |= text.str.contains('[",\r\n]').any()
    arrays = [columns[n] if n in columns else pa.array(frame[n], from_pandas=True) for n in frame]
    content = io.BytesIO()
    pd.DataFrame(columns=headings).to_csv(content, index=False, lineterminator="\n")
    # Arrow writes ten times faster than pandas, but quotes all text or none.
    style = "needed" if needs_quotes else "none"
    options = csv.WriteOptions(include_header=False, quoting_style=style)
    csv.write_csv(pa.table(arrays, list(headings)), content, options)
    return content.getvalue()


def unescape(text: str) -> str:
    """The original of a cell that `to_csv` wrote."""
    return text[1:] if re.match(f"'{_FORMULA_START}", text) else text


def _as_text(values: pd.Series) -> pd.Series:
    text = values.astype("str")
    # A column of mixed values may hold negative numbers, which must stay numbers.
    risky = text.str.match(_FORMULA_START) & ~text.str.fullmatch(r"-\d+(\.\d+)?(e-?\d+)?")
    return text.mask(risky, "'" + text) if risky.any() else text
