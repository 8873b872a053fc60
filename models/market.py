"""Bookmakers' prices as probabilities."""

from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import newton

from pitchcast.models.forecaster import Forecaster
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.settings import check_settings

MarginMethod = Literal["proportional", "power", "shin"]


def implied_probabilities(odds: ArrayLike, method: MarginMethod = "proportional") -> np.ndarray:
    """Rows of decimal odds as probabilities that sum to 1. A row with a gap is all NaN.

    With q = 1 / odds: `proportional` is q / sum(q); `power` is q^k; and `shin` is
    (sqrt(z^2 + 4 (1 - z) q^2 / sum(q)) - z) / (2 (1 - z)), after Shin (1993). k and z are solved
    for in each row. The last two take more of the margin from long shots, and have no
    solution for odds of 1 or less, which therefore count as a gap.
    """
    quoted = 1 / np.asarray(odds, dtype=float)
    if method != "proportional":
        priced = ((quoted > 0) & (quoted < 1)).all(axis=1)
        quoted[~priced] = np.nan
        if priced.any():
            quoted[priced] = {"power": _power, "shin": _shin}[method](quoted[priced].T).T
    return quoted / quoted.sum(axis=1, keepdims=True)


# Both equations are convex in their unknown, so Newton's method needs no bracket.
def _power(quoted: np.ndarray) -> np.ndarray:
    logs = np.log(quoted)
    power = newton(
        lambda k: np.exp(k * logs).sum(axis=0) - 1,
        np.zeros(quoted.shape[1]),
        lambda k: (logs * np.exp(k * logs)).sum(axis=0),
    )
    return quoted**power


def _shin(quoted: np.ndarray) -> np.ndarray:
    shares = quoted**2 / quoted.sum(axis=0)

    def roots(z: np.ndarray) -> np.ndarray:
        return np.sqrt(z**2 + 4 * (1 - z) * shares)

    insiders = newton(
        lambda z: (roots(z) - z).sum(axis=0) - 2 * (1 - z),
        np.zeros(quoted.shape[1]),
        lambda z: ((z - 2 * shares) / roots(z) - 1).sum(axis=0) + 2,
    )
    return roots(insiders) - insiders


class Bookmaker(Forecaster):
    """The fixture's own pre-closing odds, without the margin. Abstains where there are none."""

    may_abstain: ClassVar[bool] = True

    def __init__(self, *, margin: MarginMethod = "proportional") -> None:
        self.margin = margin

    def fit(self, matches: pd.DataFrame) -> Self:
        check_settings(self)
        return self

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        odds = fixtures.reindex(columns=["odds_home", "odds_draw", "odds_away"])
        return pd.DataFrame(
            implied_probabilities(odds, self.margin), index=fixtures.index, columns=PROBABILITIES
        )

    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        return self.fit(matches).forecast(fixtures)
