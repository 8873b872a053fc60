"""One cell's score, as in `2`, `2 - 1`, `2-1 aet` or `(4) 1-1 (3)`."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.numbers import BLANKS, parse_number
from pitchcast.pipeline.sources.words import says

MOST_GOALS = 99

# A leading zero, as in 04-01, is the mark of a date or a time.
_GOALS = r"([1-9]?\d)"
_PAIR = rf"{_GOALS} ?[-:x\u00d7\u2010-\u2015\u2212] ?{_GOALS}"
_PENALTIES = r"(?:on )?(?:penalties|pens?|pk|pso|p|i\.? ?e|승부차기)\.?:?"
_SCORE = re.compile(rf"(?:[wdl] )?(?:\({_GOALS}\) ?)?{_PAIR}(?![\d:/-])(?: ?\({_GOALS}\))?(.*)")
_SHOOTOUT = re.compile(rf"{_PENALTIES} ?{_PAIR}|{_PAIR} ?{_PENALTIES}|{_GOALS} ?pk ?{_GOALS}")
_EXTRA_TIME = re.compile(r"a\.?e\.?t\.?|\bet\b|n\.? ?v\.?|연장|延長|\*")
_BRACKETED = re.compile(rf"\( ?{_PAIR}(?:, ?{_PAIR})* ?\)")
_LISTED = re.compile(r"^\[(\d+),? (\d+)\]$")
_WITH_SHOOTOUT = re.compile(rf"{_GOALS} ?\({_GOALS}\)")
_DATE = re.compile(
    r"\d+[-/. ]+[^\W\d]{3,}.*|[^\W\d]{3,4}[-/. ]+\d+|\d+[-/.:]\d+[-/.:].*|\d\d[-/:]\d\d|[34]\d{4}"
    r"|\d+[月월] ?\d+[日일]"
)


class BadScoreError(ValueError):
    """A cell holds something other than a score. The message says what to do about it."""


class Score(NamedTuple):
    """What a cell says of a match, with NaN for what it does not."""

    home: float = math.nan
    away: float = math.nan
    home_shootout: float = math.nan
    away_shootout: float = math.nan
    extra_time: bool = False


@lru_cache(maxsize=1024)
def parse_goals(cell: str) -> tuple[float, float]:
    """One side's goals, and those of its shoot-out, as in `1 (4)`. NaN is for none."""
    if _is_unplayed(cell):
        return math.nan, math.nan
    if parts := _WITH_SHOOTOUT.fullmatch(cell):
        return float(parts[1]), float(parts[2])
    goals = None if "%" in cell else parse_number(cell)
    if goals is None or not goals.is_integer() or not 0 <= goals <= MOST_GOALS:
        raise _refusal(cell, f"Goals are a whole number from 0 to {MOST_GOALS}")
    return abs(goals), math.nan


@lru_cache(maxsize=1024)
def parse_score(cell: str) -> Score:
    if _is_unplayed(cell):
        return Score()
    text = " ".join(unicodedata.normalize("NFKC", cell[:80]).casefold().removeprefix("'").split())
    text = _LISTED.sub(r"\1-\2", text)
    if parts := _SCORE.fullmatch(text):
        home, away, remarks = float(parts[2]), float(parts[3]), parts[5]
        kicks = [float(goals) for goals in (parts[1], parts[4]) if goals]
        if shootout := _SHOOTOUT.search(remarks):
            kicks = [float(goals) for goals in shootout.groups() if goals]
        elif (other := _BRACKETED.search(remarks)) and home == away:
            # In brackets is the half-time score, unless it is higher than the final one.
            goals = [float(other[1]), float(other[2])]
            kicks = goals if max(goals) > home else kicks
        rest = _EXTRA_TIME.sub("", _BRACKETED.sub("", _SHOOTOUT.sub("", remarks)))
        if len(kicks) != 1 and not rest.strip("()[],; "):
            home_kicks, away_kicks = kicks or (math.nan, math.nan)
            return Score(home, away, home_kicks, away_kicks, bool(_EXTRA_TIME.search(remarks)))
    raise _refusal(cell, "A score is written like 2 - 1, 2-1 aet or 1-1 (4-3 pens)")


def leading_pair(cell: str) -> tuple[float, float]:
    """The two numbers that open a remark such as `4-3 (pen.)`, or NaNs."""
    parts = re.match(rf"{_PAIR}(?![\w:/-])", _LISTED.sub(r"\1-\2", cell))
    return (float(parts[1]), float(parts[2])) if parts else (math.nan, math.nan)


def _is_unplayed(cell: str) -> bool:
    if cell.casefold() in BLANKS or column_key(cell) in ("", "p", "x"):
        return not cell.startswith("#") or cell.casefold() in BLANKS
    return says(cell, "unfinished", "called off", "undecided")


def _refusal(cell: str, rule: str) -> BadScoreError:
    if _DATE.fullmatch(cell[:40]):
        return BadScoreError(
            "A spreadsheet has turned these scores into dates. Use the file as it was before it "
            "was opened, or download it again."
        )
    return BadScoreError(f"{rule}. Leave the cell empty for a match not played.")
