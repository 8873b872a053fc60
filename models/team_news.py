"""The dynamic model, corrected for who plays."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
import pandas as pd
from annotated_types import Gt
from sklearn.utils.validation import check_is_fitted

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.dynamic.evidence import Signal
from pitchcast.models.dynamic.prices import goal_rates, score_grid
from pitchcast.models.forecaster import Forecaster
from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES, one_hot, result_labels
from pitchcast.models.settings import check_settings
from pitchcast.models.threads import one_thread

NEWS_SCALES = {
    "news_importance": 0.5,
    "news_premium": 0.5,
    "news_root_premium": 0.5,
    "news_share": 1.0,
    "news_chances": 0.3,
    "news_ownership": 3.0,
    "news_late_importance": 0.2,
    "news_sold": 0.1,
    "news_bought": 0.4,
    "news_missing": 0.1,
    "news_early_premium": 0.5,
    "news_early": 0.2,
}
"""The columns that are read, and the usual size of each one's term."""

_USUAL_SLOPE = 0.155
"""The mean squared change in the cumulative probabilities for a unit of supremacy."""
_RESULT_WEIGHT = 0.01
"""A result strays about ten times as far from a good forecast as the closing odds do."""
_STEP = 0.01
_MOST_DAYS_TO_REFIT = 30


class TeamNews(Forecaster):
    """`DynamicStrength`, with its supremacy moved by the `news_` columns of a fixture.

        supremacy = the dynamic model's + coefficients @ news

    `pitchcast.pipeline.add_team_news` makes those columns. A fixture without them gets exactly
    the dynamic model's forecast.

    The coefficients are a ridge regression on earlier matches that had news. Its target is the
    change of supremacy that would have brought the dynamic model's own forecast nearest, in RPS,
    to the closing odds. A match without closing odds offers its result, at a hundredth of the
    weight.

    Args:
        signals: What the dynamic model follows. Without `odds`, only results are learned from.
        shrinkage: The ridge penalty, as a number of matches in which news made no difference.

    Attributes:
        dynamic_: The fitted `DynamicStrength`.
        coefficients_: The supremacy for a unit of each column, as a Series. That of `news_early`
            is for a unit of the clubs' difference in strength.
    """

    def __init__(
        self,
        *,
        signals: Sequence[Signal] = ("goals", "shots", "xg", "odds"),
        shrinkage: Annotated[float, Gt(0)] = 100,
    ) -> None:
        self.signals = signals
        self.shrinkage = shrinkage

    @one_thread()
    def fit(self, matches: pd.DataFrame) -> Self:
        check_settings(self)
        self.dynamic_ = DynamicStrength(signals=self.signals).fit(matches)
        examples = _with_news(matches)
        self._sums = np.zeros((len(NEWS_SCALES), len(NEWS_SCALES) + 1))
        if len(examples):
            plain = self.dynamic_.walk_forward(matches, examples)
            self._sums += self._products(examples, plain).sum(axis=0)
        return self._fitted_on(matches)

    @one_thread()
    def refit(self, matches: pd.DataFrame) -> Self:
        if not hasattr(self, "dynamic_"):
            return self.fit(matches)
        is_new = matches["date"] > self._last_date
        days = _with_news(matches[is_new]).groupby("date")
        if len(days) > _MOST_DAYS_TO_REFIT or self._fingerprint(matches[~is_new]) != self._learned:
            return self.fit(matches)
        for day, examples in days:
            plain = self.dynamic_.refit(matches[matches["date"] < day]).forecast(examples)
            self._sums = self._sums + self._products(examples, plain).sum(axis=0)
        self.dynamic_.refit(matches)
        return self._fitted_on(matches)

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """The dynamic model's columns after the news, and `supremacy_from_news`."""
        check_is_fitted(self)
        return _corrected(self.dynamic_.forecast(fixtures), fixtures, self._solved(self._sums))

    @one_thread()
    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        """One pass of the dynamic model, and new coefficients for every day."""
        check_settings(self)
        examples = _with_news(matches[matches["date"] < fixtures["date"].max()])
        both = pd.concat([fixtures, examples], ignore_index=True) if len(examples) else fixtures
        plain = DynamicStrength(signals=self.signals).walk_forward(matches, both)
        sums = np.zeros((1 + len(examples), len(NEWS_SCALES), len(NEWS_SCALES) + 1))
        if len(examples):
            self._products(examples, plain.iloc[len(fixtures) :]).cumsum(axis=0, out=sums[1:])
        counts, rows = np.unique(
            examples["date"].searchsorted(fixtures["date"]), return_inverse=True
        )
        plain = plain.iloc[: len(fixtures)].set_axis(fixtures.index)
        return _corrected(plain, fixtures, self._solved(sums[counts])[rows])

    def _products(self, examples: pd.DataFrame, plain: pd.DataFrame) -> np.ndarray:
        """Each example's part in the normal equations, with their right side as a last column."""
        closing = examples.reindex(columns=["closing_home", "closing_draw", "closing_away"])
        market = implied_probabilities(closing.to_numpy(float, na_value=np.nan), "power")
        is_priced = ~np.isnan(market[:, :1]) & ("odds" in self.signals)
        results = one_hot(result_labels(examples["home_goals"], examples["away_goals"]))
        forecast = plain[PROBABILITIES].to_numpy()
        miss = (np.where(is_priced, market, results) - forecast).cumsum(axis=1)
        slope = (_moved(plain, _STEP) - forecast).cumsum(axis=1) / _STEP
        slopes, pulls = ((slope * by).sum(axis=1, keepdims=True) for by in (slope, miss))
        terms = _terms(examples, plain)
        weighted = terms * np.where(is_priced, 1, _RESULT_WEIGHT) / _USUAL_SLOPE
        return weighted[:, :, None] * np.hstack([terms * slopes, pulls])[:, None, :]

    def _solved(self, sums: np.ndarray) -> np.ndarray:
        penalty = self.shrinkage * np.diag(np.square(list(NEWS_SCALES.values())))
        return np.linalg.solve(sums[..., :-1] + penalty, sums[..., -1:])[..., 0]

    def _fitted_on(self, matches: pd.DataFrame) -> Self:
        self.coefficients_ = pd.Series(self._solved(self._sums), list(NEWS_SCALES))
        self._last_date, self._learned = matches["date"].max(), self._fingerprint(matches)
        return self

    def _fingerprint(self, matches: pd.DataFrame) -> tuple[object, ...]:
        # With no matches there is no last date to go on from.
        rows = pd.util.hash_pandas_object(matches, index=False).sum() if len(matches) else object()
        return tuple(self.signals), rows


def _news(table: pd.DataFrame) -> np.ndarray:
    return table.reindex(columns=list(NEWS_SCALES)).to_numpy(float, na_value=np.nan)


def _with_news(matches: pd.DataFrame) -> pd.DataFrame:
    return matches[np.nan_to_num(_news(matches)).any(axis=1)].sort_values("date", kind="stable")


def _terms(fixtures: pd.DataFrame, plain: pd.DataFrame) -> np.ndarray:
    terms = np.nan_to_num(_news(fixtures))
    # Early in a season, players' prices take over some of the say that last season's ratings had.
    terms[:, -1] *= (plain["supremacy"] - plain["home_advantage"]).to_numpy()
    return terms


def _moved(plain: pd.DataFrame, change: np.ndarray | float) -> np.ndarray:
    """The probabilities after a `change` of supremacy."""
    supremacy, pace = plain["supremacy"].to_numpy(), plain["pace"].to_numpy()
    return score_grid(supremacy + change, pace).outcomes()


def _corrected(
    plain: pd.DataFrame, fixtures: pd.DataFrame, coefficients: np.ndarray
) -> pd.DataFrame:
    change = (_terms(fixtures, plain) * coefficients).sum(axis=1)
    forecast = plain.assign(supremacy=plain["supremacy"] + change, supremacy_from_news=change)
    if (rows := change != 0).any():
        rates = goal_rates(*forecast.loc[rows, ["supremacy", "pace"]].to_numpy().T)
        columns = [*PROBABILITIES, "home_expected_goals", "away_expected_goals"]
        forecast.loc[rows, columns] = np.column_stack([_moved(plain[rows], change[rows]), *rates])
    return forecast
