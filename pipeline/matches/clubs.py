"""One spelling for each club: football-data.co.uk's.

Names are never merged for being alike, since Dundee is not Dundee United.
"""

import csv
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING

from pitchcast.pipeline.errors import InputError, SettingError, suggestion

if TYPE_CHECKING:
    import pandas as pd


def canonical_club(name: str, aliases: Mapping[str, str] | None = None) -> str:
    """Our spelling of a club. One that is in no alias table is a new club, and keeps its name.

    A user's `aliases` come before ours, and an alias of a name to itself switches ours off.
    """
    name = tidy_name(name)
    for spelling, club in (aliases or {}).items():
        if name_key(spelling) == name_key(name):
            return tidy_name(club) if spelling == club else canonical_club(club)
    key = name_key(name)
    known = _known_spellings()
    return known.get(key) or known.get(re.sub(r" a?fc$", "", key), name)


def find_club(
    typed: str,
    clubs: Iterable[str],
    aliases: Mapping[str, str],
    *,
    key: str = "",
    where: str = "the data",
) -> str:
    """The one of `clubs` that a user typed, perhaps in the setting `key`. Near misses fail."""
    by_key = {name_key(club): club for club in clubs}
    for spelling in (typed, canonical_club(typed, aliases)):
        if found := by_key.get(name_key(spelling)):
            return found
    problem = f"'{typed}' has no matches in {where}. {suggestion(typed, by_key.values())}"
    raise SettingError(key, problem) if key else InputError(problem)


def clubs_in(matches: "pd.DataFrame") -> list[str]:
    return sorted({*matches["home_team"].unique(), *matches["away_team"].unique()})


def tidy_name(name: str) -> str:
    """The name with single spaces, and without what is invisible or could steer a terminal."""
    spaced = " ".join(unicodedata.normalize("NFC", name).split())
    return "".join(filter(str.isprintable, spaced)).strip()


def name_key(name: str) -> str:
    """What is left of a name without case, accents, full stops and apostrophes."""
    decomposed = unicodedata.normalize("NFKD", name.casefold().replace("&", " and "))
    return " ".join(re.sub(r"[\u0300-\u036f.'`\u2018\u2019]", "", decomposed).split())


@cache
def _known_spellings() -> dict[str, str]:
    text = resources.files(__package__).joinpath("clubs.csv").read_text(encoding="utf-8")
    return {
        name_key(spelling): club
        for club, others in csv.reader(text.splitlines()[1:])
        for spelling in (club, *others.split("|"))
        if spelling
    }
