"""Telling cups from leagues.

A club belongs to one league at a time and plays its cup ties besides. Here a cup is any
competition of that second kind, so it includes friendlies and all matches between nations.
"""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

_CUP = re.compile(
    r"\b(cups?|copa|coppa|coupe|ta[cç]a|beker|troph(y|[eé]e)|shield|friendl(y|ies)|tournament|games"
    r"|qualif\w+|nations|uefa|u(c|e|ec)l|libertadores|sudamericana|play-?offs?"
    r"|(champions|europa|conference) league)\b|pokal|super ?c(u|op)|컵",
    re.IGNORECASE,
)
_LEAGUE = re.compile(
    r"^([A-Z]{1,3}\d|EC)$|(?i:league|lig(a|ue|\b)|divisi|\bs[eé]rie\b|premier|apertura|clausura)"
)
_BUSY_DAYS = 14


@lru_cache(maxsize=4096)
def is_cup_by_name(name: str) -> bool | None:
    """True for a name like `FA Cup`, False for one like `E0` or `La Liga`, and else None."""
    if _CUP.search(name):
        return True
    return False if _LEAGUE.search(name) else None


def find_cups(matches: pd.DataFrame, days: np.ndarray) -> set[str]:
    """The values of `league` that are cups. `days` holds each match's date as a number.

    Where the name does not tell, a competition is a cup if most matches before its first day were
    cup ties, or if that day was on neutral ground or most of its clubs were busy in a league.
    Later days never change the answer, so a forecast learns nothing from them.
    """
    if "league" not in matches:
        return set()
    codes, names = pd.factorize(matches["league"])
    by_name = [is_cup_by_name(str(name)) for name in names]
    # The extra entry is for matches with no league, whose code is -1.
    is_cup = np.array([*by_name, False], dtype=bool)
    unclear = [code for code, answer in enumerate(by_name) if answer is None]
    if unclear:
        sides = matches[["home_team", "away_team"]].to_numpy(object)
        neutral = neutral_grounds(matches)
        for first, code in sorted((days[codes == code].min(), code) for code in unclear):
            opening, earlier = (codes == code) & (days == first), days < first
            busy = set(sides[earlier & (days >= first - _BUSY_DAYS) & ~is_cup[codes]].flat)
            is_cup[code] = (
                is_cup[codes[earlier]].sum() > earlier.sum() / 2
                or neutral[opening].all()
                or np.mean([club in busy for club in sides[opening].flat]) > 0.5
            )
    return {str(name) for name in names[is_cup[:-1]]}


def neutral_grounds(table: pd.DataFrame) -> np.ndarray:
    """Whether each match or fixture is on neutral ground. A missing column or value is False."""
    if "neutral" not in table:
        return np.zeros(len(table), dtype=bool)
    try:
        return table["neutral"].astype("boolean").to_numpy(bool, na_value=False)
    except (TypeError, ValueError):
        found = ", ".join(map(repr, table["neutral"].unique()[:4]))
        raise ValueError(f"The column 'neutral' must hold True or False, not {found}") from None
