"""Goals, from a column for each side or from one that holds `2 - 1`."""

import math
import re
from functools import lru_cache

from pitchcast.pipeline.sources.numbers import BLANKS, parse_number

MOST_GOALS = 99

_NOT_PLAYED = BLANKS | {"v", "vs", "p", "pp", "p-p", "-:-", "tbc", "tbd"}
_NOT_PLAYED |= {"postponed", "abandoned", "cancelled", "canceled"}
# A leading zero, as in 04-01, is the mark of a date or a time. Half-time may follow in brackets.
_SCORE = re.compile(r"([1-9]?\d)\s*[-:\u2010-\u2015\u2212]\s*([1-9]?\d)(\s*\(\d+\D{1,3}\d+\))?")
_DATE = re.compile(
    r"\d+[-/. ]+[^\W\d]{3,}.*|[^\W\d]{3,}[-/. ]+\d+|\d+[-/.:]\d+[-/.:].*|\d\d[-/:]\d\d|[34]\d{4}"
)


class BadScoreError(ValueError):
    """A cell holds something other than a score. The message says what to do about it."""


@lru_cache(maxsize=1024)
def parse_goals(cell: str) -> float:
    """One side's goals, or NaN for a match not played."""
    if _is_unplayed(cell):
        return math.nan
    goals = None if "%" in cell else parse_number(cell)
    if goals is None or not goals.is_integer() or not 0 <= goals <= MOST_GOALS:
        raise _refusal(cell, f"Goals are a whole number from 0 to {MOST_GOALS}")
    return abs(goals)


@lru_cache(maxsize=1024)
def parse_score(cell: str) -> tuple[float, float]:
    """Home and away goals, or NaNs for a match not played."""
    if _is_unplayed(cell):
        return math.nan, math.nan
    if parts := _SCORE.fullmatch(cell.removeprefix("'")):
        return float(parts[1]), float(parts[2])
    raise _refusal(cell, "A score is written like 2 - 1")


def _is_unplayed(cell: str) -> bool:
    return "".join(cell.casefold().split()) in _NOT_PLAYED


def _refusal(cell: str, rule: str) -> BadScoreError:
    if _DATE.fullmatch(cell[:40]):
        return BadScoreError(
            "A spreadsheet has turned these scores into dates. Use the file as it was before it "
            "was opened, or download it again."
        )
    return BadScoreError(f"{rule}. Leave the cell empty for a match not played.")
