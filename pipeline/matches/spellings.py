"""One spelling for each club, and the signs in a schedule that a club still has two."""

import json
from collections import Counter
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.clubs import canonical_club, name_key
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.leagues import describe, is_womens

_CLUBS = ["home_team", "away_team"]
_FEWEST_CLUBS = 6


def respell(rows: pd.DataFrame, aliases: Mapping[str, str], findings: Findings) -> pd.DataFrame:
    """The rows with canonical clubs, less any in which a club plays itself."""
    codes, written = pd.factorize(pd.concat([rows[column] for column in _CLUBS]))
    counts = dict(zip(written.tolist(), np.bincount(codes), strict=True))
    # Spellings that differ only in case or accents give way to the commonest.
    commonest: dict[str, str] = {}
    names = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        club = canonical_club(name, aliases)
        names[name] = commonest.setdefault(name_key(club), club)
    if changes := [f"{name} to {club}" for name, club in names.items() if name != club]:
        findings.note("converted", "spellings of clubs", changes)
        clubs = np.array([names[name] for name in counts], dtype=object)[codes]
        rows = rows.assign(**dict(zip(_CLUBS, np.split(clubs, 2), strict=True)))

    alone = rows["home_team"] == rows["away_team"]
    if not alone.any():
        return rows
    findings.problem(
        "A club cannot play itself. Correct the row, or the alias that joins two clubs.",
        [
            f"{findings.place(row.file, row.row, 'away_team')}: {row.away_team}"
            for row in rows[alone].itertuples()
        ],
    )
    return rows[~alone]


def separate_womens_teams(rows: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Add `Women` to a women's team whose name is also that of a team in other competitions."""
    leagues = [league for league in rows["league"].unique() if is_womens(league)]
    if not leagues:
        return rows
    women = rows["league"].isin(leagues)
    theirs = set(rows.loc[women, _CLUBS].to_numpy().ravel())
    # A competition that is mostly of the same clubs is a women's one that does not say so.
    others: set[str] = set()
    for _, own in rows.loc[~women, _CLUBS].groupby(rows["league"]):
        clubs = set(own.to_numpy().ravel())
        if len(clubs & theirs) > 0.9 * len(clubs):
            women[own.index] = True
        else:
            others |= clubs
    names = {club: f"{club} Women" for club in sorted(theirs & others) if not is_womens(club)}
    changes = [f"{club} to {name}" for club, name in names.items()]
    findings.note("converted", "women's teams that share a name with another team", changes)
    return rows.assign(
        **{column: rows[column].mask(women, rows[column].replace(names)) for column in _CLUBS}
    )


def check_schedule(matches: pd.DataFrame, findings: Findings) -> None:
    """Name the pairs of names that behave like one club. `matches` have been joined."""
    if matches["source"].nunique() > 1:
        _refuse_unjoined(matches, findings)
    codes, clubs = pd.factorize(pd.concat([matches[column] for column in _CLUBS]))
    sides, days = codes.reshape(2, -1).T, matches["date"].to_numpy()
    suspects, repeated = [], []
    for (league, season), at in matches.groupby(["league", "season"]).indices.items():
        played = np.bincount(sides[at].ravel())
        size = np.count_nonzero(played)
        # Only a round robin says how many matches each club should have.
        if (
            np.median(played[played > 0]) < max(int(size) - 2, _FEWEST_CLUBS)
            or size < _FEWEST_CLUBS
        ):
            continue
        suspects += [
            f"'{clubs[rare]}' and '{clubs[usual]}' in {league} {season}. If so, set "
            f"{_alias(clubs[rare], clubs[usual])}"
            for rare, usual in _sharing_a_schedule(sides[at], days[at], played)
        ]
        again = at[pd.Index(sides[at] @ [len(clubs), 1]).duplicated()]
        is_double = (len(at) - len(again)) / (size * (size - 1)) >= 0.9
        if is_double and len(again) <= 2 and not describe(league).repeats:
            repeated += again.tolist()
    findings.note("warning", "names that share one schedule, and may be one club", suspects)
    if repeated:
        reason = "pairings that are played twice in a season"
        findings.note_rows("warning", reason, matches.iloc[repeated])


def _alias(spelling: str, club: str) -> str:
    return f"matches: {{aliases: {json.dumps({spelling: club}, ensure_ascii=False)}}}"


def _refuse_unjoined(matches: pd.DataFrame, findings: Findings) -> None:
    """Two files give a club different opponents on one day: the match would count twice."""
    clashes: dict[tuple[str, str], str] = {}
    times: Counter[tuple[str, str]] = Counter()
    for club, opponent in (_CLUBS, _CLUBS[::-1]):
        day = ["league", "date", club]
        busy = matches[matches.duplicated(day, keep=False)]
        if busy.empty:
            continue
        busy = busy.sort_values(["source", opponent])
        pairs = busy.merge(busy.drop_duplicates(day), on=day, suffixes=("", "_first"))
        # A list of fixtures may simply be out of date.
        same_score = ~((pairs["home_goals"] - pairs["home_goals_first"]).abs() > 0)
        for row in pairs[(pairs["source"] != pairs["source_first"]) & same_score].to_dict(
            "records"
        ):
            names = row[opponent], row[f"{opponent}_first"]
            scored = not np.isnan(row["home_goals"] + row["home_goals_first"])
            times[names] += 2 if scored else 1
            clashes.setdefault(
                names,
                f"'{names[0]}' ({findings.place(row['file'], row['row'], opponent)}) and "
                f"'{names[1]}' ({findings.place(row['file_first'], row['row_first'], opponent)}) "
                f"both play {row[club]} on {row['date']:%Y-%m-%d}. Set {_alias(*names)}",
            )
    findings.problem(
        "Files spell a club in different ways, so their matches cannot be joined.",
        [case for names, case in clashes.items() if times[names] > 1],
    )


def _sharing_a_schedule(
    sides: np.ndarray, dates: np.ndarray, played: np.ndarray
) -> list[tuple[int, int]]:
    """Clubs that never meet or play on the same day, and together have one club's matches."""
    usual, most = np.median(played[played > 0]), played.max()
    short = sorted(np.flatnonzero((played > 0) & (played < usual)).tolist(), key=played.__getitem__)
    days = {club: set(dates[(sides == club).any(axis=1)].tolist()) for club in short}
    pairs = [
        (rare, other)
        for rare, other in combinations(short, 2)
        if usual - 2 <= played[rare] + played[other] <= min(most, usual + 2)
        and days[rare].isdisjoint(days[other])
    ]
    # A name that fits several others has just played less.
    partners = Counter(rare for rare, _ in pairs)
    return [(rare, other) for rare, other in pairs if partners[rare] == 1]
