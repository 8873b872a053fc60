"""Clubs that appear in a league's season without belonging to it, as in a play-off."""

import pandas as pd

_FEWER_BY = 8
"""A guest has at most an eighth of the usual club's matches."""


def guests_in(season: pd.DataFrame) -> list[str]:
    counts = pd.concat([season["home_team"], season["away_team"]]).value_counts()
    return sorted(counts.index[counts * _FEWER_BY <= counts.median()])


def without_guests(season: pd.DataFrame) -> pd.DataFrame:
    return season[~season[["home_team", "away_team"]].isin(guests_in(season)).any(axis=1)]
