"""CSV in which users' text stays text when a spreadsheet opens it."""

import re

import pandas as pd

_FORMULA_START = r"'*[=+\-@\t\r]"


def to_csv(frame: pd.DataFrame) -> str:
    """The frame as CSV, with an apostrophe before any text that would run as a formula."""
    safe = frame.rename(columns=_escape)
    for name in safe.select_dtypes(exclude=["number", "datetime", "bool"]):
        risky = {value for value in safe[name].unique() if _escape(value) is not value}
        if risky:
            safe[name] = safe[name].astype(object).map(_escape)
    return safe.to_csv(index=False, lineterminator="\n", date_format="%Y-%m-%d")


def unescape(text: str) -> str:
    """The original of a cell that `to_csv` wrote."""
    return text[1:] if re.match(f"'{_FORMULA_START}", text) else text


def _escape(value: object) -> object:
    if isinstance(value, str) and re.match(_FORMULA_START, value):
        return f"'{value}"
    return value
