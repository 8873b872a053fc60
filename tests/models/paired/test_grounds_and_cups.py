"""Neutral grounds and cup ties, for every model that learns from results."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

from pitchcast.models import goals, ratings
from pitchcast.models.cups import find_cups
from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.outcomes import PROBABILITIES
from support.leagues import generate_league
from support.linked import KEYS, continent, nations

pytestmark = pytest.mark.filterwarnings("ignore:.*rated as a newcomer")

MODELS = [
    DynamicStrength,
    goals.Poisson,
    goals.BivariatePoisson,
    ratings.BradleyTerry,
    ratings.Davidson,
    ratings.Elo,
    ratings.PiRatings,
]
SWAP = {
    f"{a}_{name}": f"{b}_{name}"
    for a, b in (("home", "away"), ("away", "home"))
    for name in ("team", "goals")
}
CLUBS, NATIONS = continent(), nations()[0]


@pytest.fixture(params=MODELS)
def model(request):
    return request.param()


@pytest.mark.parametrize("dropped", [[], ["league"]])
@pytest.mark.parametrize("matches", [CLUBS, NATIONS], ids=["clubs", "nations"])
def test_swapping_the_sides_of_a_neutral_fixture_mirrors_its_forecast(model, matches, dropped):
    fixtures = matches[KEYS][-60:].assign(neutral=True).drop(columns=dropped)
    fixtures.loc[fixtures.index[::9], "away_team"] = "Unseen"
    model.fit(matches[:-60])
    swapped = model.predict_proba(fixtures.rename(columns=SWAP))
    np.testing.assert_allclose(model.predict_proba(fixtures), swapped[:, ::-1], atol=1e-9)


def test_which_side_of_a_neutral_match_is_named_first_teaches_nothing(model):
    matches = generate_league(seasons=2, clubs=8)[[*KEYS, "home_goals", "away_goals"]]
    # One match a day, since a running rating takes those of a day in the order of their names.
    matches["date"] = pd.date_range("2014-08-01", periods=len(matches), freq="5D")
    matches["neutral"] = matches.index % 3 == 0
    swapped = matches.mask(matches["neutral"], matches.rename(columns=SWAP), axis=0)
    first, second = (model.fit(m).predict_proba(matches[KEYS][-8:]) for m in (matches, swapped))
    np.testing.assert_allclose(first, second, atol=1e-6)
    assert np.abs(
        model.fit(swapped.assign(neutral=False)).predict_proba(matches[KEYS][-8:]) - first
    ).max() > 1e-3 or isinstance(model, ratings.BradleyTerry)


@pytest.mark.parametrize("matches", [CLUBS, NATIONS], ids=["clubs", "nations"])
def test_with_cups_walking_and_refitting_still_equal_fitting(model, matches):
    openings = matches.drop_duplicates("league").index
    rows = sorted({*openings, *np.random.default_rng(0).choice(len(matches), 3)})
    fixtures = matches[[*KEYS, "neutral"]]
    walked = model.walk_forward(matches, fixtures)
    for row in rows:
        model.refit(matches[matches["date"] < matches["date"][row]])
        pd.testing.assert_frame_equal(
            model.forecast(fixtures.loc[[row]]), walked.loc[[row]], atol=1e-6, rtol=0
        )


def test_a_nation_keeps_its_rating_from_one_tournament_to_the_next(model):
    earnest = NATIONS.replace("Friendly", "Copa")
    named, alike = (model.walk_forward(m, m[-50:]) for m in (earnest, earnest.assign(league="Cup")))
    np.testing.assert_allclose(named[PROBABILITIES], alike[PROBABILITIES], atol=0.04)


def test_derivatives_hold_with_some_matches_on_neutral_ground():
    likelihood = goals.DixonColes().fit(NATIONS[:60]).state_.likelihood
    point = np.random.default_rng(0).normal(0, 0.1, 2 * (likelihood.clubs.max() + 1) + 3)
    _, gradient, hessian = likelihood(point)
    np.testing.assert_allclose(
        approx_fprime(point, lambda x: likelihood(x)[0]), gradient, atol=1e-4
    )
    np.testing.assert_allclose(
        approx_fprime(point, lambda x: likelihood(x)[1]), hessian.dense(), atol=1e-4
    )


def test_a_cup_is_known_by_its_name_or_by_its_first_day():
    renamed = CLUBS.replace({"league": {"North": "Nord", "Continental Cup": "The Vase"}})
    for matches, cups in ((CLUBS, {"Continental Cup"}), (renamed, {"The Vase"})):
        assert find_cups(matches, matches["date"].to_numpy("datetime64[D]").astype(int)) == cups


def test_neutral_as_text_is_refused(model):
    with pytest.raises(ValueError, match="'neutral' must hold True or False, not 'no'"):
        model.fit(CLUBS[:9].assign(neutral="no"))
