"""Fitting, refitting and walking forward are one model, for the dynamic model too."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from pitchcast.models import goals, ratings
from pitchcast.models.dynamic import DynamicStrength
from support.leagues import generate_league

pytestmark = pytest.mark.filterwarnings("ignore:.*rated as a newcomer")

KEYS = ["league", "season", "date", "home_team", "away_team"]
MODELS = [
    DynamicStrength,
    goals.DixonColes,
    goals.NegativeBinomial,
    ratings.Davidson,
    ratings.Elo,
    ratings.PiRatings,
]


def two_divisions(upper, lower):
    """The lower one starts a season later, and its first club goes up for the last season."""
    top = generate_league(seasons=3, clubs=8, league="top")
    below = generate_league(seasons=2, clubs=8, league="low", first_year=2015, seed=1)
    sides = ["home_team", "away_team"]
    matches = pd.concat([top, below]).sort_values("date", ignore_index=True)
    last = matches["season"] == "2016/17"
    swap = {"top Town 2015": "low Club 00", "low Club 00": "top Town 2015"}
    matches.loc[last, sides] = matches.loc[last, sides].replace(swap)
    return matches.assign(league=matches["league"].map({"top": upper, "low": lower}))


MATCHES = two_divisions("E0", "E1")


@pytest.fixture(params=MODELS)
def model(request):
    return request.param()


def assert_same(first, second):
    pd.testing.assert_frame_equal(first, second, atol=1e-6, rtol=0)


def test_refitting_equals_fitting(model):
    days = np.random.default_rng(0).choice(MATCHES["date"], 5)
    for seed, day in enumerate(sorted([*days, MATCHES["date"][0], MATCHES["date"][30]])):
        known = MATCHES[MATCHES["date"] < day].sample(frac=1, random_state=seed)
        fixtures = MATCHES.loc[MATCHES["date"] >= day, KEYS][:12]
        refitted = model.refit(known).forecast(fixtures)
        assert_same(refitted, clone(model).fit(known).forecast(fixtures))


def test_refitting_notices_a_corrected_result(model):
    corrected, fixtures = MATCHES[:-8].copy(), MATCHES[KEYS][-8:]
    corrected.loc[200, "home_goals"] += 4
    model.fit(MATCHES[MATCHES["season"] < "2016/17"])
    corrected.loc[100, "home_goals"] += 4
    refitted = model.refit(corrected).forecast(fixtures)
    assert_same(refitted, clone(model).fit(corrected).forecast(fixtures))


@pytest.mark.parametrize("dropped", [[], ["league"]])
def test_a_forecast_is_the_same_walked_or_fitted_alone_or_among_others(model, dropped):
    fixtures = MATCHES[KEYS].drop(columns=dropped)
    walked = model.walk_forward(MATCHES, fixtures)
    for row in np.random.default_rng(1).choice(len(MATCHES), 5):
        model.fit(MATCHES[MATCHES["date"] < MATCHES["date"][row]])
        assert_same(model.forecast(fixtures.loc[[row]]), walked.loc[[row]])
        assert_same(
            model.forecast(fixtures[::5].combine_first(fixtures.loc[[row]])).loc[[row]],
            walked.loc[[row]],
        )


def test_the_conference_is_the_division_below_league_two(model):
    named, numbered = two_divisions("E3", "EC"), two_divisions("E3", "E4")
    assert_same(*(model.walk_forward(m, m[KEYS][-60:]) for m in (named, numbered)))
