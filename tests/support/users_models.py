"""A user's own file of models, good and bad. Configs name it by its path."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

from pitchcast.models.forecaster import Forecaster
from pitchcast.models.networks import Network


class Shrunk(ClassifierMixin, BaseEstimator):
    def __init__(self, strength=1.0):
        self.strength = strength

    def fit(self, X, y):
        self.model_ = LogisticRegression(C=1 / self.strength).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)


class AlwaysDraw:
    def fit(self, X, y):
        pass

    def predict(self, X):
        return np.ones(len(X), int)


class SeesWindows(Shrunk):
    window = 3

    def fit(self, X, y):
        # The first window starts with padding, and the last holds earlier rows.
        assert (X[:-1, -1] == X[-1, 0]).all(axis=1).any()
        assert not X[0, :-1].any()
        return super().fit(X[:, -1], y)

    def predict_proba(self, X):
        return super().predict_proba(X[:, -1])


class ReadsWindows(Shrunk):
    """Its forecast depends on every row of its window."""

    window = 4

    def __init__(self, strength=30.0):
        self.strength = strength

    def fit(self, X, y):
        return super().fit(X.reshape(len(X), -1).astype(float), y)

    def predict_proba(self, X):
        return super().predict_proba(X.reshape(len(X), -1).astype(float))


def small_network(input_shape, units=4):
    from keras import Input, Sequential, layers

    hidden = [layers.Dense(units), layers.BatchNormalization(), layers.Dropout(0.2)]
    return Sequential([Input(input_shape), *hidden, layers.Dense(3, "softmax")])


class Recurrent(Network):
    window = 2

    def build(self, input_shape):
        from keras import Input, Sequential, layers

        return Sequential([Input(input_shape), layers.SimpleRNN(2), layers.Dense(3, "softmax")])


class BaseRates(Forecaster):
    def fit(self, matches):
        margins = np.sign(matches["home_goals"] - matches["away_goals"])
        self.rates_ = np.array([1 + (margins == sign).sum() for sign in (1, 0, -1)])
        self.last_day_ = matches["date"].max()
        return self

    def forecast(self, fixtures):
        assert set(fixtures) == {"league", "season", "date", "home_team", "away_team", "neutral"}
        assert self.last_day_ < fixtures["date"].min()
        rows = [self.rates_ / self.rates_.sum()] * len(fixtures)
        return pd.DataFrame(rows, fixtures.index, ["p_home", "p_draw", "p_away"])


class Peeks(BaseRates):
    """A planted leak: it learns from the whole history at once."""

    def walk_forward(self, matches, fixtures):
        self.fit(matches).last_day_ = pd.Timestamp.min
        return self.forecast(fixtures)


class Raises(Shrunk):
    def fit(self, X, y):
        return 1 / 0


class GivesNaN(Shrunk):
    def predict_proba(self, X):
        return np.full((len(X), 3), np.nan)


class WrongShape(Shrunk):
    def predict_proba(self, X):
        return np.full((len(X), 2), 0.5)


class WrongLabels(Shrunk):
    def predict(self, X):
        return np.full(len(X), "H")


class ForecastsNaN(BaseRates):
    def forecast(self, fixtures):
        return super().forecast(fixtures) * np.nan


class ForgetsTheIndex(BaseRates):
    def forecast(self, fixtures):
        return super().forecast(fixtures).reset_index(drop=True)


class NegativeGoals(BaseRates):
    def forecast(self, fixtures):
        return super().forecast(fixtures).assign(home_expected_goals=-1, away_expected_goals=1)
