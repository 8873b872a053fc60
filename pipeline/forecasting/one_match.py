"""The forecast of a single fixture."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class MatchForecast:
    prices: pd.Series
    """Its row of `forecast.csv`."""
    members: pd.DataFrame
    """Each member's probabilities."""
    neutral: bool
    notes: list[str]
    """The data that it rests on, and anything that a reader must be told."""
