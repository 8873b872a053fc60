"""Fitting, forecasting and walking forward on arrays, for every goal model and rating."""

import warnings
from difflib import get_close_matches
from typing import Generic, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pitchcast.models.forecaster import Forecaster
from pitchcast.models.paired.arrivals import Arrivals, Pairings
from pitchcast.models.paired.history import CLUBS, History, columns_of, day_numbers
from pitchcast.models.settings import check_settings
from pitchcast.models.threads import one_thread

State = TypeVar("State")


class UnknownClubWarning(UserWarning):
    """A fixture names a club that is in none of the matches: it is new, or misspelt."""


class WalkingForecaster(Forecaster, Generic[State]):
    """A forecaster that can carry what it has learned from one match day to the next."""

    def _learn(self, arrivals: Arrivals, known: int, earlier: State | None) -> State:
        """The state after the first `known` matches. `earlier` only saves time.

        It may come from a shorter history, with fewer clubs and divisions.
        """
        raise NotImplementedError

    def _predictors(self, state: State, pairings: Pairings) -> np.ndarray:
        """The few numbers that settle a forecast, with a column for each pairing."""
        raise NotImplementedError

    def _columns(self, predictors: np.ndarray) -> dict[str, np.ndarray]:
        """The forecast's columns."""
        raise NotImplementedError

    def _read(self, matches: pd.DataFrame) -> History:
        return History.of(matches)

    def fit(self, matches: pd.DataFrame) -> Self:
        return self._fit(self._read(matches), None)

    def refit(self, matches: pd.DataFrame) -> Self:
        history = self._read(matches)
        is_unchanged = getattr(self, "_fitted_settings", None) == self.get_params()
        continues = is_unchanged and history.continues(self.arrivals_.history)
        return self._fit(history, self.state_ if continues else None)

    def _fit(self, history: History, earlier: State | None) -> Self:
        check_settings(self)
        self.arrivals_: Arrivals = Arrivals(history)
        with one_thread():
            self.state_: State = self._learn(self.arrivals_, len(history), earlier)
        self._fitted_settings = self.get_params()
        return self

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self._columns(self._fitted_predictors(fixtures)), index=fixtures.index)

    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Forecast each fixture from the matches of earlier days. The model is left as it was."""
        check_settings(self)
        [dates] = columns_of(fixtures, ["date"], "fixtures")
        arrivals = Arrivals(self._read(matches))
        known = arrivals.history.days.searchsorted(day_numbers(fixtures, dates))
        pairings = arrivals.place(fixtures, known)
        _warn_of_strangers(fixtures, pairings, arrivals.history)

        order = known.argsort(kind="stable")
        state, predictors = None, []
        with one_thread():
            for rows in np.split(order, np.flatnonzero(np.diff(known[order])) + 1):
                state = self._learn(arrivals, int(known[rows].max(initial=0)), state)
                predictors.append(self._predictors(state, pairings.take(rows)))
        in_given_order = np.hstack(predictors)[:, order.argsort()]
        return pd.DataFrame(self._columns(in_given_order), index=fixtures.index)

    def _fitted_predictors(self, fixtures: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        history = self.arrivals_.history
        pairings = self.arrivals_.place(fixtures, len(history))
        _warn_of_strangers(fixtures, pairings, history)
        return self._predictors(self.state_, pairings)


def _warn_of_strangers(fixtures: pd.DataFrame, pairings: Pairings, history: History) -> None:
    strangers = pairings.clubs == len(history.club_names)
    if not len(history) or not strangers.any():
        return
    for name in dict.fromkeys(fixtures[CLUBS].to_numpy().T[strangers]):
        nearest = get_close_matches(str(name), history.club_names.astype(str), n=1)
        hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
        message = f"'{name}' is in none of the matches, so it is rated as a newcomer.{hint}"
        warnings.warn(message, UnknownClubWarning, stacklevel=3)
