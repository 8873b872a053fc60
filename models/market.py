"""Bookmakers' prices as probabilities."""

from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pitchcast.models.forecaster import Forecaster
from pitchcast.models.outcomes import PROBABILITIES

MarginMethod = Literal["proportional", "power", "shin"]


def implied_probabilities(odds: ArrayLike, method: MarginMethod = "proportional") -> np.ndarray:
    """Rows of decimal odds as probabilities that sum to 1. A row with a gap is all NaN.

    With q = 1 / odds: `proportional` is q / sum(q); `power` is q^k; and `shin` is
    (sqrt(z^2 + 4 (1 - z) q^2 / sum(q)) - z) / (2 (1 - z)), after Shin (1993). k and z are solved
    for in each row. The last two take more of the margin from long shots.
    """
    quoted = 1 / np.asarray(odds, dtype=float)
    book = quoted.sum(axis=1, keepdims=True)
    if method == "proportional":
        return quoted / book

    def fair(x: np.ndarray) -> np.ndarray:
        if method == "power":
            return quoted ** np.exp(3 * x)
        return (np.sqrt(x**2 + 4 * (1 - x) * quoted**2 / book) - x) / (2 * (1 - x))

    # Both sums fall as x rises, so all rows can be bisected at once.
    x = np.zeros_like(book)
    for halvings in range(1, 36):
        x += np.where(fair(x).sum(axis=1, keepdims=True) > 1, 1, -1) * 0.5**halvings
    return fair(x) / fair(x).sum(axis=1, keepdims=True)


class Bookmaker(Forecaster):
    """The fixture's own pre-closing odds, without the margin. Abstains where there are none."""

    may_abstain: ClassVar[bool] = True

    def __init__(self, *, margin: MarginMethod = "proportional") -> None:
        self.margin = margin

    def fit(self, matches: pd.DataFrame) -> Self:
        return self

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        odds = fixtures.reindex(columns=["odds_home", "odds_draw", "odds_away"])
        return pd.DataFrame(
            implied_probabilities(odds, self.margin), index=fixtures.index, columns=PROBABILITIES
        )

    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        return self.forecast(fixtures)
