"""Planted leaks: feature functions that take the whole history, and forecasters that do."""

import numpy as np
import pandas as pd

from pitchcast.models.forecaster import Forecaster

MATCH = ["date", "home_team"]


def _own(history, fixtures):
    """Each fixture's own row of the history."""
    return fixtures[MATCH].merge(history, how="left", on=MATCH).set_axis(fixtures.index)


def _margins(matches):
    return matches["home_goals"] - matches["away_goals"]


def own_result(history, fixtures):
    return np.sign(_margins(_own(history, fixtures)))


def own_red_cards(history, fixtures):
    return _own(history, fixtures)["home_red_cards"] > 0


def who_had_more_shots(history, fixtures):
    own = _own(history, fixtures)
    return own["home_shots"] > own["away_shots"]


def own_closing_odds(history, fixtures):
    return _own(history, fixtures)["closing_home"]


def only_routs(history, fixtures):
    return _margins(_own(history, fixtures)) >= 5


def only_one_pairing(history, fixtures):
    is_derby = (fixtures["home_team"] + fixtures["away_team"]) == "E0 Club 02E0 Club 05"
    return own_result(history, fixtures).where(is_derby, 0)


def next_seasons_clubs(history, fixtures):
    last_season = history.groupby("home_team")["season"].max()
    return fixtures["home_team"].map(last_season).fillna("") > fixtures["season"]


def the_next_match(history, fixtures):
    following = history.assign(goals=history.groupby("home_team")["home_goals"].shift(-1))
    return _own(following, fixtures)["goals"]


def same_day_results(history, fixtures):
    goals = history.groupby("date")["home_goals"].sum()
    return fixtures["date"].map(goals) - _own(history, fixtures)["home_goals"]


def season_average(history, fixtures):
    return fixtures["season"].map(history.groupby("season")["home_goals"].mean())


def scaled_by_everything(history, fixtures):
    return fixtures["date"].dt.month / history["home_shots"].std()


def honest_count(history, fixtures):
    return pd.Series(history["date"].searchsorted(fixtures["date"]), fixtures.index)


FEATURES = [
    *(own_result, own_red_cards, who_had_more_shots, own_closing_odds, only_routs),
    *(only_one_pairing, next_seasons_clubs, the_next_match, same_day_results),
    *(season_average, scaled_by_everything),
]


class Tilted(Forecaster):
    """Leans a little towards the home side by what `function` says."""

    def __init__(self, function):
        self.function = function

    def walk_forward(self, matches, fixtures):
        tilt = 0.01 * np.tanh(self.function(matches, fixtures).astype(float).fillna(0))
        return pd.DataFrame({"p_home": 0.45 + tilt, "p_draw": 0.25, "p_away": 0.3 - tilt})
