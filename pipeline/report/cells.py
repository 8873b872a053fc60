"""A table's values as the text that people read, on the page and in the terminal."""

import re

import pandas as pd

from pitchcast.pipeline.report.content import Table

_SPELLINGS = {"rps": "RPS", "xg": "xG", "brier": "Brier", "aic": "AIC"}


def cells(table: Table, rows: int) -> tuple[list[str], list[bool], list[tuple[str, ...]]]:
    """The headings, which columns are numbers, and the first `rows` rows."""
    frame = table.frame.head(rows)
    columns = [
        [_text(value, table.formats.get(name)) for value in values]
        for name, values in frame.items()
    ]
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
    return [_heading(str(name)) for name in frame], numeric, list(zip(*columns, strict=True))


def percent(chance: float, decimals: int = 1) -> str:
    """A chance as text. Only 0 and 1 read as impossible and certain: 0.9999 is `>99.9%`."""
    text, step = f"{chance:.{decimals}%}", 10.0 ** -(decimals + 2)
    if chance > 0 and text == f"{0:.{decimals}%}":
        return f"<{step:.{decimals}%}"
    if chance < 1 and text == f"{1:.{decimals}%}":
        return f">{1 - step:.{decimals}%}"
    return text


def _heading(column: str) -> str:
    """`p_over_2_5` reads as `P(over 2.5)`."""
    words = re.sub(r"(?<=\d)_(?=\d)", ".", column).split("_")
    text = re.sub(r"^p top(?=\d)", "p top ", " ".join(_SPELLINGS.get(word, word) for word in words))
    return f"P({text[2:]})" if column.startswith("p_") and column != "p_value" else text


def _text(value: object, spec: str | None) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, pd.Timestamp):
        return str(value.date())
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    if isinstance(value, float) and (decimals := re.fullmatch(r"\.(\d)%", spec or "")):
        return percent(value, int(decimals[1]))
    return format(value, spec or (".4f" if isinstance(value, float) else ""))
