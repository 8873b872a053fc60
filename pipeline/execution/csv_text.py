"""CSV in which users' text stays text when a spreadsheet opens it."""

import io
import re

import pandas as pd
import pyarrow as pa
from pyarrow import csv

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE = re.compile(r"-\d+(\.\d+)?(e-?\d+)?", re.ASCII)


def to_csv(frame: pd.DataFrame) -> bytes:
    """The frame as UTF-8 CSV, with an apostrophe before any text that would run as a formula."""
    headings = _as_text(frame.columns)
    columns, needs_quotes = {}, False
    for name in frame.select_dtypes("datetime"):
        columns[name] = pa.array(frame[name]).cast(pa.date32())
    for name in frame.select_dtypes(exclude=["number", "datetime"]):
        # Each distinct value is escaped once: a match's player masses are three million rows.
        codes, distinct = pd.factorize(frame[name])
        text = _as_text(distinct)
        cells = pa.array(text, pa.string())
        columns[name] = pa.DictionaryArray.from_arrays(codes, cells, mask=codes < 0)
        needs_quotes |= bool(re.search('[",\r\n]', "".join(text)))
    arrays = [columns[n] if n in columns else pa.array(frame[n], from_pandas=True) for n in frame]
    content = io.BytesIO()
    pd.DataFrame(columns=headings).to_csv(content, index=False, lineterminator="\n")
    # Arrow writes ten times faster than pandas, but quotes all text or none.
    style = "needed" if needs_quotes else "none"
    options = csv.WriteOptions(include_header=False, quoting_style=style)
    csv.write_csv(pa.table(arrays, headings), content, options)
    return content.getvalue()


def unescape(text: str) -> str:
    """The original of a cell that `to_csv` wrote."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _as_text(values: pd.Index) -> list[str]:
    texts = values.astype("str").tolist()
    # A column of mixed values may hold negative numbers, which must stay numbers.
    return [f"'{t}" if _FORMULA.match(t) and not _NEGATIVE.fullmatch(t) else t for t in texts]
