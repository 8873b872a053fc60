"""Which rows describe the same match.

A match is a league, a season and a pairing. Dates, on which sources often differ, only tell
apart the meetings of a pairing that is played more than once.
"""

from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.leagues import describe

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
    listed = pd.DataFrame(
        {
            "pairing": rows.groupby(_PAIRING).ngroup(),
            "source": rows["source"],
            "day": rows["date"].to_numpy("datetime64[D]").astype(int),
            "score": rows["home_goals"] * 1000 + rows["away_goals"],
            "league": rows["league"],
            "part": rows.groupby(["source", "league", "season"]).ngroup(),
        }
    )
    coverage = listed.groupby("part")["day"]
    listed["first_day"], listed["last_day"] = coverage.transform("min"), coverage.transform("max")
    listed = listed.sort_values(["pairing", "source", "day"], kind="stable")

    # In one file, rows on the same or adjoining days are one meeting, listed twice.
    steps = listed[["pairing", "source", "day"]].diff()
    same_file = (steps["pairing"] == 0) & (steps["source"] == 0)
    again = same_file & (steps["day"] > 1)
    known_to_repeat = listed["league"].map(
        {league: describe(league).repeats for league in rows["league"].unique()}
    )
    # A few repeats are slips or play-offs. More than that are the league's format.
    by_part = again.groupby(listed["part"])
    habitual = (by_part.transform("mean") > _REPEATS_SHARE) & (by_part.transform("sum") > 2)
    repeats = known_to_repeat | habitual.groupby(listed["league"]).transform("any")
    # So is a second result amid a double round robin. After it, that would be a play-off.
    round_robin_ends = listed["day"].where(~same_file).groupby(listed["part"]).transform("max")
    both_played = listed["score"].notna() & listed["score"].shift().notna()
    again &= repeats | ~both_played | (listed["day"] >= round_robin_ends)

    opens = ~same_file | again
    listed["number"] = opens.cumsum()
    may_repeat = repeats | again.groupby(listed["pairing"]).transform("any")
    by_pairing = listed.groupby("pairing")
    match = listed["number"].where(may_repeat, by_pairing["number"].transform("min"))

    unsettled = may_repeat & (by_pairing["source"].transform("nunique") > 1)
    fields = list(_Listing.__dataclass_fields__)
    listings = [_Listing(*row) for row in listed.loc[unsettled & opens, fields].itertuples(False)]
    joined: dict[int, int] = {}
    for _, group in groupby(listings, attrgetter("pairing")):
        joined |= _pair_by_date(list(group))
    match[unsettled] = match[unsettled].map(joined).astype(int)
    return match.reindex(rows.index).to_numpy()


def _pair_by_date(listings: list[_Listing]) -> dict[int, int]:
    """For each listing's number, that of the first listing of the same meeting."""
    meetings: list[_Listing] = []
    joined = {}
    for _, group in groupby(listings, attrgetter("source")):
        own = list(group)
        options = sorted(
            (abs(listing.day - meeting.day), listing.number, meeting.number)
            for listing in own
            for meeting in meetings
            if _may_be_same(listing, meeting)
        )
        taken = set()
        for _, listing_number, meeting_number in options:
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
