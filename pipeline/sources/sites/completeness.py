"""Whether a season's matches are all there, judged from the matches themselves."""

import pandas as pd

from pitchcast.pipeline.matches.guests import without_guests
from pitchcast.pipeline.matches.leagues import CUPS
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.sources.sites.competitions import TOURNAMENTS
from pitchcast.pipeline.sources.sites.download import PREMIERLEAGUE, Entry

# Leagues that go on after a double round robin: their matches, by league and number of clubs.
_LONGER_SEASONS = {("SC0", 12): 228, ("B1", 16): 312}
# The leagues that the pandemic ended for good, in March 2020.
_CURTAILED_2019 = {"B1", "E2", "E3", "EC", "F1", "F2", "N1", "SC0", "SC1", "SC2", "SC3"}


def shortfall(entry: Entry, matches: pd.DataFrame) -> str:
    """What the matches lack to be a finished season, as a phrase. Empty if they lack nothing."""
    if entry.year is None:
        return ""
    results = matches[is_played(matches)]
    if results.empty:
        return "has no results"
    if not _is_whole(entry, entry.year, results):
        return f"has only {len(results):,} results, up to {results['date'].max():%Y-%m-%d}"
    if entry.site == PREMIERLEAGUE:
        unmeasured = results.reindex(columns=["home_shots"])["home_shots"].isna().sum()
        if unmeasured:
            return f"has no statistics for {unmeasured:,} of its matches"
    return ""


def _is_whole(entry: Entry, year: int, results: pd.DataFrame) -> bool:
    last_day = results["date"].max()
    if entry.is_one_club and entry.league in (*CUPS, *TOURNAMENTS):
        return True  # A club can go out in any round.
    if entry.league in TOURNAMENTS:
        edition = TOURNAMENTS[entry.league].get(year)
        return edition is None or len(results) >= edition.matches
    if entry.league in CUPS:
        return bool(results["neutral"].any())  # Only the final is neutral.
    if year == 2019 and entry.league in _CURTAILED_2019:
        return last_day >= pd.Timestamp(2020, 3, 7)

    members = results if entry.is_one_club else without_guests(results)
    clubs = pd.concat([members["home_team"], members["away_team"]]).nunique()
    round_robin = (clubs - 1) * (2 if entry.is_one_club else clubs)
    if len(members) < round_robin or not round_robin:
        return False
    if len(members) % round_robin == 0:
        # Some leagues play two double round robins, and the first is over by the new year.
        return last_day >= pd.Timestamp(year + 1, 3, 1)
    expected = 0 if entry.is_one_club else _LONGER_SEASONS.get((entry.league, clubs), 0)
    return len(members) >= expected and last_day >= pd.Timestamp(year + 1, 4, 28)
