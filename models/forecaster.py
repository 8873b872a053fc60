"""The contract of a model that learns from past matches and answers for fixtures."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES


class Forecaster(BaseEstimator):
    """A goal model or a rating. A subclass writes `fit` and `forecast`.

    Matches are rows of the match table that have a result. They may hold several divisions of a
    country, and only `date`, the clubs and the goals are certain to be there. Fixtures have
    `date` and the clubs, usually `league` and `season`, and never a result, statistics or closing
    odds. Neither frame is modified.
    """

    classes_: ClassVar[np.ndarray] = np.array(list(OUTCOMES.values()))
    """The order of the columns of `predict_proba`: `H`, `D`, `A`."""

    may_abstain: ClassVar[bool] = False
    """Whether a row of NaN is a legitimate answer, as for a fixture with no price."""

    def __init_subclass__(cls, **options: Any) -> None:
        """Drop a built-in's shortcuts, which would go past a subclass's `fit` or `forecast`."""
        super().__init_subclass__(**options)
        if not is_built_in(cls.fit) and is_built_in(cls.refit):
            cls.refit = Forecaster.refit  # type: ignore[method-assign]
        if not (is_built_in(cls.fit) and is_built_in(cls.forecast)) and is_built_in(
            cls.walk_forward
        ):
            cls.walk_forward = Forecaster.walk_forward  # type: ignore[method-assign]

    def fit(self, matches: pd.DataFrame) -> Self:
        """Learn from `matches`, forgetting anything learned before."""
        raise NotImplementedError

    def refit(self, matches: pd.DataFrame) -> Self:
        """The same as `fit`, for `matches` that add later days to those last fitted on.

        A subclass may save time by going on from what it has learned.
        """
        return self.fit(matches)

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """`p_home`, `p_draw` and `p_away` on the index of `fixtures`.

        Further columns are welcome. `home_expected_goals` and `away_expected_goals` let the
        pipeline derive scores and side markets.
        """
        raise NotImplementedError

    def predict_proba(self, fixtures: pd.DataFrame) -> np.ndarray:
        """Probabilities of home, draw and away, one row for each fixture."""
        return self.forecast(fixtures)[PROBABILITIES].to_numpy()

    def predict(self, fixtures: pd.DataFrame) -> np.ndarray:
        """The likeliest outcome of each fixture: `H`, `D` or `A`."""
        return self.classes_[self.predict_proba(fixtures).argmax(axis=1)]

    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Forecast each fixture from the matches of earlier days, which may be none.

        This refits whenever there are new results. A subclass may do the same thing faster.
        """
        matches = matches.sort_values("date", kind="stable")
        known = matches["date"].searchsorted(fixtures["date"])
        forecasts: list[pd.DataFrame] = []
        for count, day in fixtures.groupby(known):
            (self.refit if forecasts else self.fit)(matches.iloc[:count])
            found = self.forecast(day)
            if not isinstance(found, pd.DataFrame) or set(found.index) != set(day.index):
                raise ValueError("forecast must return a DataFrame on the index of its fixtures")
            forecasts.append(found)
        return pd.concat(forecasts).loc[fixtures.index]


def is_built_in(method: Callable[..., Any]) -> bool:
    """Whether pitchcast defines it, and not a user's subclass."""
    return (getattr(method, "__module__", None) or "").startswith("pitchcast.")
