"""Which league the rows of a file belong to when it names none, and which leagues a run takes."""

import shlex
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.sources import ALL_LEAGUES
from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.leagues import DEFAULT_LEAGUE, UNNAMED, league_code, pyramid
from pitchcast.pipeline.sources.files import embedded_document
from pitchcast.pipeline.sources.headers import column_key

_CLUBS = ["home_team", "away_team"]
# Half of a Championship season's clubs have been in the Premier League, but these never left it.
_EVER_PRESENT = frozenset(["Arsenal", "Chelsea", "Everton", "Liverpool", "Man United", "Tottenham"])
_CLUBS_IN_A_DIVISION = 20


def named_leagues(asked: Sequence[str]) -> list[str]:
    """The leagues that a config names, as codes where we know them. `all` names none."""
    return list(dict.fromkeys(league_code(name) for name in asked if name != ALL_LEAGUES))


def choose_leagues(asked: Sequence[str], found: Sequence[str]) -> list[str]:
    """Those of the leagues `found` that were `asked` for, whatever their case and punctuation.

    If none is asked for, it is the only one that was found, or else the Premier League.
    """
    if ALL_LEAGUES in asked:
        return sorted(found)
    if not asked and len(found) == 1:
        return list(found)
    by_key = {column_key(league): league for league in found}
    names = named_leagues(asked) or [DEFAULT_LEAGUE]
    chosen = [name if name in found else by_key.get(column_key(name), "") for name in names]
    if all(chosen):
        return list(dict.fromkeys(chosen))
    absent = names[chosen.index("")]
    listed = ", ".join(sorted(found)[:40]) + (", ..." if len(found) > 40 else "")
    nearest = suggestion(absent, found) if asked else ""
    raise InputError(
        (
            f"The data hold no matches of league {absent}, only of {listed}. "
            if asked
            else f"The data hold {len(found)} leagues: {listed}. "
        )
        + (f"{nearest} " if nearest.startswith("Did") else "")
        + f"Choose one with --set {shlex.quote(f'league={min(found)}')}, or every one with "
        f"--set league={ALL_LEAGUES}"
    )


def name_leagues(rows: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Give a league to the rows that have none, file by file, from the clubs that play in them."""
    unnamed = (rows["league"] == "").to_numpy()
    if not unnamed.any():
        return rows
    members = _members(rows[~unnamed])
    leagues = rows["league"].copy()
    for file, own in rows[unnamed].groupby("file", observed=True):
        clubs = _clubs(own)
        league = max(members, key=lambda name: len(members[name] & clubs), default="")
        if league and 2 * len(members[league] & clubs) > len(clubs):
            findings.note(
                "converted", "files with no league, joined by their clubs", [f"{file} to {league}"]
            )
        else:
            league = DEFAULT_LEAGUE if _are_premier_league(clubs) else UNNAMED
        leagues[own.index] = league
    return rows.assign(league=leagues)


def related_rows(rows: pd.DataFrame, asked: Sequence[str], findings: Findings) -> pd.DataFrame:
    """The rows of the chosen leagues, and of all that a country or a club links to them."""
    members = _members(rows)
    related = set(choose_leagues(asked, list(members)))
    pending = list(related)
    while pending:
        league = pending.pop()
        divisions = pyramid(league)
        linked = [
            other
            for other in members.keys() - related
            if other in divisions or not members[other].isdisjoint(members[league])
        ]
        related.update(linked)
        pending += linked
    kept = rows["league"].isin(related)
    others = sorted(members.keys() - related)
    findings.note("dropped", "rows of unrelated leagues", others, np.count_nonzero(~kept))
    return rows[kept] if others else rows


def _clubs(rows: pd.DataFrame) -> set[str]:
    return {club for column in _CLUBS for club in rows[column].unique()}


def _members(rows: pd.DataFrame) -> dict[str, set[str]]:
    return {str(league): _clubs(own) for league, own in rows[_CLUBS].groupby(rows["league"])}


def _are_premier_league(clubs: set[str]) -> bool:
    if len(clubs) >= _CLUBS_IN_A_DIVISION and clubs.isdisjoint(_EVER_PRESENT):
        return False
    return 2 * len(clubs & _premier_league_clubs()) > len(clubs)


@cache
def _premier_league_clubs() -> frozenset[str]:
    header, *lines = embedded_document().content.decode().splitlines()
    place = header.split(",").index("home_team")
    return frozenset(line.split(",")[place] for line in lines)
