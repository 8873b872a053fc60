"""Fitting, forecasting and walking forward on arrays, for every goal model and rating."""

import warnings
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache
from typing import Generic, Self, TypeVar, get_type_hints

import numpy as np
import pandas as pd
from pydantic import ConfigDict, TypeAdapter, ValidationError
from sklearn.utils.validation import check_is_fitted

from pitchcast.models.forecaster import Forecaster
from pitchcast.models.paired.arrivals import Arrivals, Pairings
from pitchcast.models.paired.history import CLUBS, History, columns_of, day_numbers
from pitchcast.models.threads import one_thread

State = TypeVar("State")


class UnknownClubWarning(UserWarning):
    """A fixture names a club that is in none of the matches: it is new, or misspelt."""


class WalkingForecaster(Forecaster, Generic[State]):
    """A forecaster that can carry what it has learned from one match day to the next."""

    def _learn(self, arrivals: Arrivals, known: int, earlier: State | None) -> State:
        """The state after the first `known` matches. `earlier` only saves time."""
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
        self._check_settings()
        self.arrivals_ = Arrivals(self._read(matches))
        with one_thread():
            self.state_ = self._learn(self.arrivals_, len(matches), None)
        return self

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self._columns(self._fitted_predictors(fixtures)), index=fixtures.index)

    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Forecast each fixture from the matches of earlier days. The model is left as it was."""
        self._check_settings()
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

    def _check_settings(self) -> None:
        for name, check in _setting_checks(type(self).__init__).items():
            value = getattr(self, name)
            try:
                check.validate_python(
                    value.item() if hasattr(value, "item") else value, strict=True
                )
            except ValidationError as error:
                allowed = error.errors()[0]["msg"].removeprefix("Input ")
                raise ValueError(
                    f"{type(self).__name__}: {name} {allowed}, not {value!r}"
                ) from None


@cache
def _setting_checks(constructor: Callable[..., None]) -> dict[str, TypeAdapter]:
    """The constructor's annotations are the one statement of what each setting may be."""
    hints = get_type_hints(constructor, include_extras=True)
    config = ConfigDict(allow_inf_nan=False)
    return {
        name: TypeAdapter(hint, config=config) for name, hint in hints.items() if name != "return"
    }


def _warn_of_strangers(fixtures: pd.DataFrame, pairings: Pairings, history: History) -> None:
    strangers = pairings.clubs == len(history.club_names)
    if not len(history) or not strangers.any():
        return
    for name in dict.fromkeys(fixtures[CLUBS].to_numpy().T[strangers]):
        nearest = get_close_matches(str(name), history.club_names.astype(str), n=1)
        hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
        message = f"'{name}' is in none of the matches, so it is rated as a newcomer.{hint}"
        warnings.warn(message, UnknownClubWarning, stacklevel=3)
