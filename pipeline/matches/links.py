"""Where clubs play, and whether matches connect them."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from pitchcast.models.cups import is_cup_by_name
from pitchcast.pipeline.matches.leagues import neighbours

CUP_TIE = "Cup tie"
"""The competition of a match between sides that share no league."""

_CLUBS = ["home_team", "away_team"]


def latest_league(matches: pd.DataFrame, club: str) -> str | None:
    """The last league that a club was listed in, or None if it has only played in cups."""
    theirs = matches.loc[matches[_CLUBS].eq(club).any(axis=1), "league"]
    leagues = theirs.iloc[::-1].unique()
    is_cup = np.array([bool(is_cup_by_name(name)) for name in theirs.tail(40)])
    # A national team's tournaments need not have names that say what they are.
    if not len(is_cup) or is_cup.mean() > 0.5:
        return None
    return next(name for name in leagues if not is_cup_by_name(name))


def shared_league(leagues: Sequence[str | None], preferred: Collection[str]) -> str | None:
    """The league in which sides from these would meet, if any.

    A side from the division above or below is taken to have joined the other's.
    """
    for league in sorted(filter(None, leagues), key=lambda each: (each not in preferred, each)):
        if {league, *neighbours(league)} >= set(leagues):
            return league
    return None


def linked_to(matches: pd.DataFrame, club: str) -> pd.DataFrame:
    """The matches of every club that this one has met, directly or through others."""
    from scipy.sparse import coo_array, csgraph

    codes, names = pd.factorize(matches[_CLUBS].to_numpy().ravel())
    homes, aways = codes.reshape(-1, 2).T
    meetings = coo_array((np.ones(len(homes)), (homes, aways)), shape=(len(names), len(names)))
    _, groups = csgraph.connected_components(meetings, directed=False)
    return matches[groups[homes] == groups[list(names).index(club)]].reset_index(drop=True)
