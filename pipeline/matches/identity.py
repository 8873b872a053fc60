"""Which rows describe the same match.

A match is a league, a season and a pairing. Dates, on which sources often differ, only tell
apart the meetings of a pairing that is played more than once. Within one file, they always do.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.leagues import LEAGUES, describe, is_friendly

_PAIRING = ["league", "season", "home_team", "away_team"]
_SAME_MATCH_DAYS = 3
_REPEATS_SHARE = 0.02


@dataclass(frozen=True)
class _Listing:
    """A file's entry for one meeting, and the days that the file covers in that season."""

    pairing: int
    source: int
    day: int
    score: float
    first_day: int
    last_day: int
    number: int


def identify_matches(rows: pd.DataFrame) -> np.ndarray:
    """A number for each row, equal for rows of one match. `source` numbers the files."""
    pairing = np.zeros(len(rows), dtype=int)
    for column in _PAIRING:
        codes, distinct = pd.factorize(rows[column])
        pairing = pd.factorize(pairing * len(distinct) + codes)[0]
    shared = np.bincount(pairing)[pairing] > 1
    numbers = -1 - pairing
    if shared.any():
        numbers[shared] = _identify_meetings(rows, pairing, shared)
    return numbers


def _identify_meetings(rows: pd.DataFrame, pairing: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Number the `shared` rows, whose pairing is listed more than once."""
    codes, leagues = pd.factorize(rows["league"])
    listed = pd.DataFrame(
        {
            "pairing": pairing,
            "source": rows["source"].to_numpy(),
            "day": rows["date"].to_numpy("datetime64[D]").astype(int),
            "score": (rows["home_goals"] * 1000 + rows["away_goals"]).to_numpy(),
            "league": codes,
            "part": rows.groupby(["source", "league", "season"]).ngroup().to_numpy(),
        }
    )
    coverage = listed.groupby("part")["day"]
    listed["first_day"], listed["last_day"] = coverage.transform("min"), coverage.transform("max")
    listed["part_size"] = coverage.transform("size")
    listed = listed[shared].sort_values(["pairing", "source", "day"], kind="stable")

    def of_league(fact: Callable[[str], bool]) -> np.ndarray:
        return np.array(list(map(fact, leagues)))[listed["league"]]

    # In one file, each day has its own meeting. Only friendlies are ever played twice in a day.
    steps = listed[["pairing", "source", "day", "score"]].diff()
    same_file = (steps["pairing"] == 0) & (steps["source"] == 0)
    again = same_file & ((steps["day"] > 0) | (of_league(is_friendly) & (steps["score"].abs() > 0)))
    opens = ~same_file | again
    listed["number"] = opens.cumsum()

    # A few repeats are slips or play-offs. More than that are the league's format.
    count = again.groupby(listed["part"]).transform("sum")
    habitual = (count > _REPEATS_SHARE * listed["part_size"]) & (count > 2)
    may_repeat = of_league(lambda league: describe(league).repeats)
    may_repeat |= habitual.groupby(listed["league"]).transform("any")
    may_repeat |= again.groupby(listed["pairing"]).transform("any")
    # Of a league that we do not know, two results that are far apart may be two matches.
    played = listed["day"].where(listed["score"].notna()).groupby(listed["pairing"])
    apart = played.transform("max") - played.transform("min") > _SAME_MATCH_DAYS
    may_repeat |= apart & of_league(lambda league: league not in LEAGUES)
    by_pairing = listed.groupby("pairing")
    match = listed["number"].where(may_repeat, by_pairing["number"].transform("min"))

    unsettled = may_repeat & (by_pairing["source"].transform("nunique") > 1)
    fields = list(_Listing.__dataclass_fields__)
    listings = [_Listing(*row) for row in listed.loc[unsettled & opens, fields].itertuples(False)]
    joined: dict[int, int] = {}
    for _, group in groupby(listings, attrgetter("pairing")):
        joined |= _pair_by_date(list(group))
    match[unsettled] = match[unsettled].map(joined).astype(int)
    return match.sort_index().to_numpy()


def _pair_by_date(listings: list[_Listing]) -> dict[int, int]:
    """For each listing's number, that of the first listing of the same meeting."""
    meetings: list[_Listing] = []
    joined = {}
    for _, group in groupby(listings, attrgetter("source")):
        own = list(group)
        options = sorted(
            (
                abs(listing.day - meeting.day),
                listing.score != meeting.score,
                listing.number,
                meeting.number,
            )
            for listing in own
            for meeting in meetings
            if _may_be_same(listing, meeting)
        )
        taken = set()
        for *_, listing_number, meeting_number in options:
            if listing_number not in joined and meeting_number not in taken:
                joined[listing_number] = meeting_number
                taken.add(meeting_number)
        meetings += [listing for listing in own if listing.number not in joined]
    return joined | {meeting.number: meeting.number for meeting in meetings}


def _may_be_same(one: _Listing, other: _Listing) -> bool:
    if abs(one.day - other.day) <= _SAME_MATCH_DAYS:
        return True
    # Each file should list the other's match, so one of them has it on a wrong or outdated day.
    both_cover = (
        one.first_day <= other.day <= one.last_day and other.first_day <= one.day <= other.last_day
    )
    return both_cover and not abs(one.score - other.score) > 0
