"""League positions before each match."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.schema import SIDES


def ranks_before(played: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
    """`home_rank` and `away_rank` in each fixture's league and season, from earlier days.

    A rank is 1 plus the number of clubs strictly ahead on points, goal difference, then goals
    scored. Deductions are ignored.
    """
    ranks = np.ones((len(fixtures), 2))
    seasons = played.groupby(["league", "season"]).indices
    for season, places in fixtures.groupby(["league", "season"]).indices.items():
        if season in seasons:
            ranks[places] = _season_ranks(played.iloc[seasons[season]], fixtures.iloc[places])
    return pd.DataFrame(ranks, index=fixtures.index, columns=["home_rank", "away_rank"])


def _season_ranks(played: pd.DataFrame, fixtures: pd.DataFrame) -> np.ndarray:
    names = [table[f"{side}_team"] for table in (played, fixtures) for side in SIDES]
    clubs = pd.Index(pd.concat(names).unique())
    days, day_numbers = np.unique(played["date"], return_inverse=True)
    # One number orders the clubs: points dwarf goal difference, which dwarfs goals scored.
    merit = np.zeros((len(days) + 1, len(clubs)))
    for side, other in (SIDES, SIDES[::-1]):
        scored, conceded = played[f"{side}_goals"], played[f"{other}_goals"]
        points = 3 * (scored > conceded) + (scored == conceded)
        cell = day_numbers + 1, clubs.get_indexer(played[f"{side}_team"])
        np.add.at(merit, cell, (1e10 * points + 1e5 * (scored - conceded) + scored).to_numpy())
    tables = merit.cumsum(axis=0)[days.searchsorted(fixtures["date"].to_numpy())]
    own = [tables[np.arange(len(tables)), clubs.get_indexer(fixtures[f"{s}_team"])] for s in SIDES]
    return np.column_stack([1 + (tables > mine[:, None]).sum(axis=1) for mine in own])
