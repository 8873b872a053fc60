"""One spelling for each club, and the signs in a schedule that a club still has two."""

import json
from collections import Counter
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.clubs import canonical_club, name_key
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.leagues import describe

_CLUBS = ["home_team", "away_team"]


def respell(rows: pd.DataFrame, aliases: Mapping[str, str], findings: Findings) -> pd.DataFrame:
    """The rows with canonical clubs, less any in which a club plays itself."""
    counts = pd.concat([rows[column] for column in _CLUBS]).value_counts()
    # Spellings that differ only in case or accents give way to the commonest.
    commonest: dict[str, str] = {}
    names = {}
    for written in sorted(counts.index, key=lambda name: (-counts[name], name)):
        club = canonical_club(written, aliases)
        names[written] = commonest.setdefault(name_key(club), club)
    changes = [f"{written} to {club}" for written, club in names.items() if written != club]
    findings.note("converted", "spellings of clubs", changes)

    rows = rows.assign(**{column: rows[column].map(names) for column in _CLUBS})
    alone = rows["home_team"] == rows["away_team"]
    findings.problem(
        "A club cannot play itself. Correct the row, or the alias that joins two clubs.",
        [
            f"{findings.place(row.file, row.row, 'away_team')}: {row.away_team}"
            for row in rows[alone].itertuples()
        ],
    )
    return rows[~alone]


def check_schedule(matches: pd.DataFrame, findings: Findings) -> None:
    """Name the pairs of names that behave like one club. `matches` have been joined."""
    _refuse_unjoined(matches, findings)
    days_and_clubs = matches[["date", *_CLUBS]].astype(dict.fromkeys(_CLUBS, object))
    suspects = [
        f"'{rare}' and '{usual}' in {league} {season}. If so, set {_alias(rare, usual)}"
        for (league, season), games in days_and_clubs.groupby(
            [matches["league"], matches["season"]]
        )
        for rare, usual in _sharing_a_schedule(games)
    ]
    findings.note("warning", "names that share one schedule, and may be one club", suspects)
    again = matches[matches.duplicated(["league", "season", *_CLUBS])]
    for league, repeated in again.groupby("league"):
        if len(repeated) <= 2 and not describe(str(league)).repeats:
            findings.note_rows("warning", "pairings that are played twice in a season", repeated)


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


def _sharing_a_schedule(games: pd.DataFrame) -> list[tuple[str, str]]:
    """Names that never meet or play on the same day, and together have one club's matches."""
    sides = np.column_stack([games[column].to_numpy() for column in _CLUBS])
    played = Counter(sides.ravel())
    usual, most = np.median(list(played.values())), max(played.values())
    short = sorted((club for club in played if played[club] < usual), key=played.__getitem__)
    if len(short) < 2 or usual < len(played) - 2:  # Too early for everyone to have met.
        return []
    dates = games["date"].to_numpy()
    days = {club: set(dates[(sides == club).any(axis=1)]) for club in short}
    return [
        (rare, other)
        for rare, other in combinations(short, 2)
        if usual - 2 <= played[rare] + played[other] <= min(most, usual + 2)
        and days[rare].isdisjoint(days[other])
    ]
