"""Rules that only pick a side. Each maps pre-match ranks to labels: 2 home win, 0 away win."""

import numpy as np
import pandas as pd


def home_win(ranks: pd.DataFrame) -> np.ndarray:
    """Always the home club."""
    return np.full(len(ranks), 2)


def rank(ranks: pd.DataFrame) -> np.ndarray:
    """The better-ranked club, or the home club when they are level."""
    return np.where(ranks["home_rank"] <= ranks["away_rank"], 2, 0)


BASELINES = {"home_win": home_win, "rank": rank}
