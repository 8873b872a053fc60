"""Which rows of a table are headers. A file that was pasted together has several."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from pitchcast.pipeline.sources import limits

Recogniser = Callable[[str], bool]
"""Whether a `column_key` is one that the caller expects in the header."""

TITLE_ROWS = 30
_NAMES_IN_COMMON = 3
_GLANCE = 8


@lru_cache(maxsize=65_536)
def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation: `Home Team` is `hometeam`."""
    return re.sub(r"[^\w<>]|_", "", unicodedata.normalize("NFKC", name).casefold())


def header_score(row: Sequence[str], recognises: Recogniser | None) -> tuple[int, int]:
    """The header has the most expected names, or failing that the most words."""
    words = list(filter(_is_word, row[: limits.COLUMNS.most]))
    return len(_expected(words, recognises)), len(words)


@lru_cache(maxsize=65_536)
def _is_word(cell: str) -> bool:
    return column_key(cell)[:1].isalpha()


def first_header(rows: Sequence[Sequence[str]], recognises: Recogniser | None) -> int:
    """The position of the row that ends the titles."""
    scores = [header_score(row, recognises) for row in rows[:TITLE_ROWS]]
    best = scores.index(max(scores))
    # A fuller header further down must not turn the table above it into titles.
    names = _expected(rows[best], recognises)
    return next((at for at in range(best - 1) if _has_names(rows[at], names)), best)


def later_headers(
    header: Sequence[str], rows: Sequence[Sequence[str]], recognises: Recogniser
) -> list[int]:
    """The positions of the rows that are headers again, perhaps of other columns."""
    names = _expected(header, recognises)
    # A glance at a few distinct cells spares a close look at every row.
    cells = {cell for row in rows for cell in row[:_GLANCE]}
    signs = {cell for cell in cells if column_key(cell) in names}
    return [
        at
        for at, row in enumerate(rows if signs else ())
        if not signs.isdisjoint(row[:_GLANCE]) and _has_names(row, names)
    ]


def _expected(row: Sequence[str], recognises: Recogniser | None) -> set[str]:
    keys = map(column_key, row[: limits.COLUMNS.most])
    return set(filter(recognises, keys)) if recognises else set()


def _has_names(row: Sequence[str], names: set[str]) -> bool:
    return len(_expected(row, names.__contains__)) >= _NAMES_IN_COMMON
