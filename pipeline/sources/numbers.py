"""Numbers as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

BLANKS = frozenset(
    [
        "",
        "-",
        "--",
        "\u2013",
        "\u2014",
        "?",
        "na",
        "n/a",
        "#n/a",
        "<na>",
        "nan",
        "nat",
        "null",
        "none",
    ]
)
"""Ways to write that a value is unknown, in lower case."""

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?(0,\d+|\d+,(\d{1,2}|\d{4,})) ?%?")


def parse_numbers(cells: Sequence[str], *, thousands: str = "") -> tuple[np.ndarray, list[int]]:
    """The cells as floats with NaN for unknown, and the positions of those that are not numbers.

    A point and a comma are both decimal marks, except that `1,234` is a whole number when
    `thousands` is a comma, and `1.234` when it is a point.
    """
    values = {cell: parse_number(cell, thousands) for cell in set(cells)}
    unreadable = (
        [position for position, cell in enumerate(cells) if values[cell] is None]
        if None in values.values()
        else []
    )
    values |= dict.fromkeys((cells[at] for at in unreadable), math.nan)
    return np.fromiter(map(values.get, cells), float, len(cells)), unreadable


@lru_cache(maxsize=65_536)
def parse_number(cell: str, thousands: str = "") -> float | None:
    """One cell's value: NaN if it is blank, and None if it is not a number."""
    plain = unicodedata.normalize("NFKC", cell)
    text = " ".join(plain.replace("\u2212", "-").replace("\u2019", "'").removesuffix("%").split())
    if text.casefold() in BLANKS:
        return math.nan
    if len(text) > 40:
        return None
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped[1] in f"{thousands} '" or grouped[2] or grouped[3]):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def thousands_mark(cells: Iterable[str]) -> str:
    """A point if any of the cells shows a decimal comma, and otherwise a comma."""
    return "." if any("," in cell and _DECIMAL_COMMA.fullmatch(cell) for cell in cells) else ","
