"""What every built-in model promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from pitchcast.models.calibration import Calibrated
from pitchcast.models.forecaster import Forecaster
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import Stack
from pitchcast.pipeline.evaluation.look_ahead import altered_from
from pitchcast.pipeline.matches.hindsight import as_fixtures
from pitchcast.pipeline.stacking.catalogue import BUILT_INS
from pitchcast.pipeline.stacking.estimators import make_estimator

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(rated as a newcomer|no earlier season|days before)"
)

FORECASTERS = [name for name in BUILT_INS if isinstance(make_estimator(name), Forecaster)]
CLASSIFIERS = [name for name in BUILT_INS if name not in FORECASTERS]


def assert_valid(probabilities, rows):
    assert probabilities.shape == (rows, 3)
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)


@pytest.fixture(params=CLASSIFIERS)
def classifier(request):
    """The model, and three members' probabilities that the labels follow."""
    model = make_estimator(request.param)
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([0.4] * 3, 300)
    labels = (rng.random((300, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    inputs = np.hstack([0.9 * chances + 0.1 * rng.dirichlet([1] * 3, 300) for _ in range(3)])
    if window := getattr(model, "window", None):
        inputs = np.repeat(inputs[:, None], window, axis=1)
    return (model if hasattr(model, "predict_proba") else Calibrated(model)), inputs, labels


def test_a_classifier_learns_repeats_itself_and_survives_pickling(classifier):
    model, inputs, labels = classifier
    untouched = inputs.copy()
    assert model.fit(inputs[:200], labels[:200]) is model
    probabilities = model.predict_proba(inputs[200:])
    assert_valid(probabilities, 100)
    assert list(model.classes_) == [0, 1, 2]
    assert np.mean(model.predict(inputs[200:]) == labels[200:]) > 0.55
    for twin in (clone(model).fit(inputs[:200], labels[:200]), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(twin.predict_proba(inputs[200:]), probabilities)
    np.testing.assert_allclose(model.predict_proba(inputs[205:206]), probabilities[5:6], atol=1e-9)
    np.testing.assert_array_equal(inputs, untouched)


def test_a_classifier_copes_with_little_data(classifier):
    model, inputs, labels = classifier
    assert_valid(model.fit(inputs[:20], labels[:20]).predict_proba(inputs), 300)


@pytest.fixture(params=[*FORECASTERS, "stack"])
def forecaster(request):
    if request.param == "stack":
        return Stack({"elo": "elo", "logistic": "logistic"})
    return make_estimator(request.param)


def fixtures_of(matches):
    return as_fixtures(matches, "odds")


@pytest.mark.parametrize("known", [0, 1, 50, 270])
def test_a_forecaster_answers_from_any_history(forecaster, league, known):
    """From nothing, from one match, and on a season's first day with a club never seen."""
    history, fixtures = league[:known].copy(), fixtures_of(league[270:275])
    fixtures = fixtures.assign(away_team=["Unseen", *fixtures["away_team"][1:]])
    assert forecaster.fit(history) is forecaster
    probabilities = forecaster.predict_proba(fixtures)
    assert_valid(probabilities, 5)
    assert probabilities.min() > 0.01
    for twin in (clone(forecaster).fit(history), pickle.loads(pickle.dumps(forecaster))):
        np.testing.assert_array_equal(twin.predict_proba(fixtures), probabilities)
    pd.testing.assert_frame_equal(history, league[:known])


def test_one_lopsided_result_leaves_a_newcomer_a_chance(forecaster, league):
    history = league[:271].copy()
    history.loc[270, ["home_team", "home_goals", "away_goals"]] = "Newcomer", 0, 9
    fixture = fixtures_of(league[280:281]).assign(home_team="Newcomer")
    assert forecaster.fit(history).predict_proba(fixture).min() > 0.03


def test_walking_forward_equals_fitting_on_earlier_days(forecaster, league):
    fixtures = fixtures_of(league[90:]).sample(8, random_state=0)
    walked = forecaster.walk_forward(league, fixtures)
    assert list(walked.index) == list(fixtures.index)
    refitted = Forecaster.walk_forward(clone(forecaster), league, fixtures)
    np.testing.assert_allclose(walked[PROBABILITIES], refitted[PROBABILITIES], atol=1e-4)


def test_later_results_move_no_forecast(forecaster, league):
    cut = league["date"][300]
    fixtures = fixtures_of(league[league["date"] <= cut][200:])
    honest, altered = (
        forecaster.walk_forward(m, fixtures) for m in (league, altered_from(league, cut))
    )
    pd.testing.assert_frame_equal(honest, altered, atol=1e-9, rtol=0)
