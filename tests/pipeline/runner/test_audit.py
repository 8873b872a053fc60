import numpy as np
import pytest

from pitchcast.pipeline.runner.audit import audit_config
from support import leaks
from support.leagues import generate_league

CONFIG = {
    "workers": 1,
    "stages": ["matches", "features", "split", "stack"],
    "split": {"test": "2016/17..", "validation_seasons": 1, "refit": "season"},
    "features": {"restart_each_season": False},
    "base_learners": {"elo": {}},
    "meta_learner": {"model": "pool"},
}
NAMES = [function.__name__ for function in leaks.FEATURES]


@pytest.fixture(scope="module")
def matches():
    """Three matches have a red card, and two are routs."""
    table = generate_league(seasons=4, clubs=6, seed=1)
    table["home_goals"] = np.minimum(table["home_goals"], 4)
    table.loc[[47, 101], ["home_goals", "away_goals"]] = 7, 0
    return table.assign(home_red_cards=1.0 * table.index.isin([41, 77, 95]), away_red_cards=0.0)


def test_every_planted_leak_in_a_feature_is_caught(matches):
    custom = {
        function.__name__: {"function": function, "whole_history": True}
        for function in [*leaks.FEATURES, leaks.honest_count]
    }
    found = audit_config(CONFIG, matches=matches, overrides={"features.custom": custom}).leaks
    assert sorted(found) == sorted(NAMES)


def test_every_planted_leak_in_a_forecaster_is_caught(matches):
    members = {each.__name__: leaks.Tilted(each) for each in [*leaks.FEATURES, leaks.honest_count]}
    ratings = {"rated": leaks.Tilted(leaks.own_red_cards)}
    settings = {"base_learners": members, "features.ratings": ratings}
    found = set(audit_config(CONFIG, matches=matches, overrides=settings).leaks)
    assert found - {"ensemble", "rated_supremacy"} == {"rated", *NAMES}


def test_the_same_functions_cannot_leak_by_default(matches):
    settings = {
        "features.custom": {each.__name__: each for each in leaks.FEATURES[:3]},
        "features.known_before": ["travel_km"],
        "features.ratings": ["elo"],
        "base_learners.logistic": {},
        "meta_learner.passthrough": ["travel_km"],
    }
    audit = audit_config(
        CONFIG, matches=matches.assign(travel_km=matches.index), overrides=settings
    )
    assert audit.leaks == []
    assert {"own_result", "travel_km", "elo_supremacy"} <= set(audit.checks["name"])


def test_a_column_that_holds_the_result_shows_against_the_market(league):
    settings = {"features.known_before": ["mood"], "base_learners.logistic": {}}
    matches = league.assign(mood=league["home_goals"] - league["away_goals"])
    assert audit_config(CONFIG, matches=matches, overrides=settings).leaks[0] == "logistic"
