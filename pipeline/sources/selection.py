"""Which league the rows of a file belong to when it names none, and which leagues a run takes."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.sources import ALL_LEAGUES
from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.leagues import (
    CUPS,
    DEFAULT_LEAGUE,
    LEAGUES,
    UNNAMED,
    league_code,
    pyramid,
    split_edition,
)
from pitchcast.pipeline.matches.schema import GOALS
from pitchcast.pipeline.sources.files import embedded_document
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.names import DIVISION

_CLUBS = ["home_team", "away_team"]
# Half of a Championship season's clubs have been in the Premier League, but these never left it.
_EVER_PRESENT = frozenset(["Arsenal", "Chelsea", "Everton", "Liverpool", "Man United", "Tottenham"])
_CLUBS_IN_A_DIVISION = 20
_FEWEST_CLUBS = 6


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
    chosen = [
        name
        if name in found
        else by_key.get(column_key(name))
        or by_key.get(column_key(league_code(split_edition(name)[0])), "")
        for name in names
    ]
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
    """One name for each league, and a league for the rows that have none or only a number."""
    if rows["source"].nunique() > 1:
        rows = _follow_other_files(rows, findings)
    vague = rows["league"].str.fullmatch(rf"({DIVISION}\d[A-Za-z]?)?").to_numpy()
    if not vague.any():
        return rows
    leagues = rows["league"].to_numpy(object, copy=True)
    named = [_Part.of(name, own) for name, own in rows[~vague].groupby("league")]
    places = np.flatnonzero(vague)
    parts = sorted(
        (
            (_Part.of(name, rows.iloc[places[at]]), file, places[at])
            for (file, name), at in rows[vague].groupby(["file", "league"]).indices.items()
        ),
        key=lambda entry: (entry[0].first_day, -len(entry[2]), entry[0].league),
    )
    top = f"{DIVISION}1"
    english = {file for part, file, _ in parts if part.league == top and _is_premier_league(part)}
    divisions = {f"{DIVISION}{tier}": code for tier, code in enumerate(pyramid(DEFAULT_LEAGUE), 1)}
    earlier: list[_Part] = []
    for part, file, at in parts:
        if part.league and file in english:
            league = divisions.get(part.league, part.league)
        elif not part.league and (league := part.nearest(named)):
            reason = "files with no league, joined to one by their clubs"
            findings.note("converted", reason, [f"{file} to {league}"])
        elif not part.league and _is_premier_league(part):
            league = DEFAULT_LEAGUE
        else:
            league = _own_name(part, earlier)
        earlier.append(replace(part, league=league))
        leagues[at] = league
    return rows.assign(league=leagues)


@dataclass(frozen=True)
class _Part:
    """A file's rows of one league."""

    league: str
    appearances: pd.Series
    first_day: pd.Timestamp
    last_day: pd.Timestamp

    @classmethod
    def of(cls, league: object, rows: pd.DataFrame) -> "_Part":
        appearances = pd.concat([rows[column] for column in _CLUBS]).value_counts()
        return cls(str(league), appearances, rows["date"].min(), rows["date"].max())

    def share_of(self, clubs: Iterable[str]) -> float:
        """How much of the playing is done by `clubs`."""
        return self.appearances[self.appearances.index.isin(clubs)].sum() / self.appearances.sum()

    def nearest(self, others: Sequence["_Part"]) -> str:
        """The league of the part that has most of these clubs. Of equals, the one with fewest."""
        ranked = [
            (self.share_of(other.appearances.index), -len(other.appearances), other.league)
            for other in others
        ]
        share, _, league = max(ranked, default=(0, 0, ""))
        return league if share > 0.5 else ""


def _own_name(part: _Part, earlier: Sequence[_Part]) -> str:
    """Other clubs that play over the same days are another league."""
    name = part.league or UNNAMED
    alike = [other for other in earlier if other.league.partition(" (")[0] == name]
    if league := part.nearest(alike):
        return league
    busy = {other.league for other in alike if other.last_day > part.first_day}
    if len(part.appearances) < _FEWEST_CLUBS or name not in busy:
        return name
    return f"{name} ({len({other.league for other in alike}) + 1})"


def _follow_other_files(rows: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Where files give one match different leagues, or one gives none, take one name for it."""
    match = ["date", *_CLUBS]
    shared = rows.loc[rows.duplicated(match, keep=False), [*match, "league", "source", *GOALS]]
    if shared["league"].nunique() < 2:
        return rows
    sizes = rows["league"].value_counts()
    # A code of ours comes first, and then the name with the most matches.
    known = shared["league"].isin([*LEAGUES, *CUPS])
    named = (shared["league"] != "") & ~shared["league"].str.startswith(DIVISION)
    rank = shared.assign(known=known, named=named, size=shared["league"].map(sizes))
    best = rank.sort_values(["known", "named", "size", "league"], ascending=False)
    best = best.drop_duplicates(match)
    both = shared.reset_index().merge(best, on=match, suffixes=("", "_best"))
    agree = ~(both[GOALS] - both[[f"{name}_best" for name in GOALS]].to_numpy()).abs().gt(0).any(
        axis=1
    )
    both = both[
        agree & (both["league"] != both["league_best"]) & (both["source"] != both["source_best"])
    ]

    leagues = rows["league"].to_numpy(object, copy=True)
    places = rows.groupby(["source", "league"]).indices
    for (source, name), own in both.groupby(["source", "league"]):
        whole, commonest = places[source, name], own["league_best"].mode()[0]
        if name and 2 * len(own) > len(whole):
            leagues[whole] = commonest
            findings.note(
                "converted", "names of leagues, to join files", [f"{name} to {commonest}"]
            )
        if not name or 2 * len(own) > len(whole):
            leagues[rows.index.get_indexer(own["index"])] = own["league_best"].to_numpy()
    return rows.assign(league=leagues)


def related_rows(rows: pd.DataFrame, asked: Sequence[str], findings: Findings) -> pd.DataFrame:
    """The rows of the chosen leagues, and of all that a country or a club links to them."""
    # Asked for as SUNDAYCUP, Sunday Cup takes that code, under which a ledger may have it.
    codes = {name: column_key(name).upper() for name in rows["league"].unique()}
    coded = {name: code for name, code in codes.items() if code in asked and code not in codes}
    rows = rows.assign(league=rows["league"].replace(coded)) if coded else rows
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
    findings.note("dropped", "rows of unrelated leagues", others, int((~kept).sum()))
    return rows[kept] if others else rows


def _clubs(rows: pd.DataFrame) -> set[str]:
    return {club for column in _CLUBS for club in rows[column].unique()}


def _members(rows: pd.DataFrame) -> dict[str, set[str]]:
    return {str(league): _clubs(own) for league, own in rows[_CLUBS].groupby(rows["league"])}


def _is_premier_league(part: _Part) -> bool:
    clubs = part.appearances.index
    if len(clubs) >= _CLUBS_IN_A_DIVISION and _EVER_PRESENT.isdisjoint(clubs):
        return False
    return part.share_of(_premier_league_clubs()) > 0.5


@cache
def _premier_league_clubs() -> frozenset[str]:
    header, *lines = embedded_document().content.decode().splitlines()
    place = header.split(",").index("home_team")
    return frozenset(line.split(",")[place] for line in lines)
