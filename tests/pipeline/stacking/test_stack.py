"""`Stack` from Python: one forecast for a fixture, whichever way it is asked for."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES, result_labels
from pitchcast.models.pool import OpinionPool
from pitchcast.models.ratings import Elo
from pitchcast.pipeline import PitchcastError, Stack, run
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.stacking.stack import MissingMemberWarning, StaleResultsWarning
from support import users_models
from support.leagues import generate_league
from support.runs import of_model
from support.users_models import ReadsWindows

pytestmark = pytest.mark.filterwarnings("ignore:.*rated as a newcomer")

WINDOWED = f"{users_models.__file__}:ReadsWindows"
FOLDS = {
    "never": {"train": "..2015/16", "validation": "2016/17", "test": "2017/18..", "refit": "never"},
    "season": {"test": "2017/18..", "validation_seasons": 2, "refit": "season"},
}


def small_stack(**changes):
    forest = RandomForestClassifier(10, min_samples_leaf=10)
    return Stack(**{"members": {"elo": Elo(), "forest": forest}, "meta": OpinionPool()} | changes)


@pytest.fixture(scope="module")
def fitted(league):
    return small_stack().fit(league[:400])


@pytest.fixture(scope="module", params=FOLDS)
def backtested(request, league, tmp_path_factory):
    """A config with a forecaster, both kinds of window and a windowed meta-learner, and its run."""
    config = {
        "workers": 1,
        "stages": ["matches", "features", "split", "stack"],
        "features": {"recent": ["shots"], "ratings": ["elo"], "restart_each_season": False},
        "split": FOLDS[request.param],
        "base_learners": {
            "elo": {},
            "logistic": {"features": ["ratings"]},
            "league": {"model": WINDOWED},
            "clubs": {"model": WINDOWED, "sequence": "clubs"},
        },
        "meta_learner": {"model": WINDOWED, "passthrough": ["form"]},
    }
    return config, run(config, matches=league, out=tmp_path_factory.mktemp("run"))


# A season's first day, a day just after an update that crosses seasons, and two at random.
@pytest.mark.parametrize(
    ("row", "behind"),
    [(360, 1), (372, 30), *np.random.default_rng(0).integers([270, 1], [450, 40], (2, 2)).tolist()],
)
def test_every_way_of_asking_gives_a_fixture_the_same_forecast(backtested, league, row, behind):
    result, day = backtested[1], league["date"][row]
    fixtures, earlier = league.loc[league["date"] == day, KEYS], league[league["date"] < day]
    predictions = of_model(result.tables["predictions"], "ensemble")
    expected = predictions.loc[predictions["date"] == day, PROBABILITIES].to_numpy()

    stack = clone(result.stack).fit(earlier[:-behind]).update(earlier[-behind:])
    alone = [stack.forecast(fixtures[place : place + 1]) for place in range(len(fixtures))]
    for found in (
        pd.concat(alone),
        stack.forecast(fixtures[::-1])[::-1],
        clone(stack).fit(earlier).forecast(fixtures),
        stack.walk_forward(league, fixtures),
        result.stack.as_of(day).forecast(fixtures),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-6)


def test_the_commands_agree_with_the_backtest(backtested, league, league_csv, command, tmp_path):
    config, result = backtested
    (path := tmp_path / "mine.yaml").write_text(str(config))
    fixture = league.iloc[431]
    day = f"{fixture['date']:%Y-%m-%d}"
    asked = f"date >= '{day}' and date <= '{day}' and home_team == '{fixture['home_team']}'"
    expected = of_model(result.tables["predictions"], "ensemble").query(asked)[PROBABILITIES]
    stages = "stages=[matches, schedule, features, split, stack, forecast]"
    command("run", path, "--matches", league_csv, "--as-of", day, "--set", stages, "--out", "all")
    clubs = fixture["home_team"], fixture["away_team"]
    command(
        "predict", *clubs, "--config", path, "--matches", league_csv, "--date", day, "--out", "one"
    )
    for folder in ("all", "one"):
        found = pd.read_csv(f"{folder}/forecast.csv").query(asked)[PROBABILITIES]
        np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("stages", [["stack"], ["tune", "stack"]])
def test_predict_searches_only_if_a_run_would(stages, league, league_csv, command, tmp_path):
    config = {
        "workers": 1,
        "stages": ["matches", "features", "split", *stages],
        "base_learners": {"logistic": {"search": {"C": [1e-6, 2e-6]}}},
    }
    (path := tmp_path / "mine.yaml").write_text(str(config))
    fixture = league.iloc[-1]
    expected = run(config, matches=league, out=tmp_path / "out").tables["predictions"]
    options = ["--config", path, "--matches", league_csv, "--date", fixture["date"].date()]
    command("predict", fixture["home_team"], fixture["away_team"], *options, "--out", "one")
    np.testing.assert_allclose(
        pd.read_csv("one/forecast.csv")[PROBABILITIES],
        of_model(expected, "ensemble")[PROBABILITIES].tail(1),
        atol=1e-6,
    )


class Hedged(Elo):
    def forecast(self, fixtures):
        return (super().forecast(fixtures)[PROBABILITIES] + 1 / 3) / 2


class Forgetful(Elo):
    def fit(self, matches):
        return super().fit(matches.tail(20))


@pytest.mark.parametrize("model", [Hedged(), Forgetful()])
def test_a_subclass_of_a_built_in_is_obeyed_on_every_path(model, league):
    fixtures, stack = league.loc[60:61, KEYS], Stack({"mine": model})
    expected = clone(model).fit(league[:60]).predict_proba(fixtures)
    updated = stack.fit(league[:50]).update(league[50:60]).forecast(fixtures)
    for found in (updated, stack.walk_forward(league[:60], fixtures)):
        np.testing.assert_allclose(found, expected)


def test_members_are_copied_and_exposed_with_their_feature_names(league):
    members = {"elo": Elo(), "svm": SVC(), "forest": RandomForestClassifier(5)}
    stack = Stack(members, member_features={"svm": ["ratings", "form"]}).fit(league)
    assert not hasattr(members["forest"], "estimators_")
    assert list(stack.members_) == ["elo", "svm", "forest"]
    assert list(stack.members_["svm"].feature_names_in_) == [
        "home_form",
        "away_form",
        "elo_supremacy",
    ]
    assert list(stack.meta_.feature_names_in_[:3]) == ["elo.p_away", "elo.p_draw", "elo.p_home"]
    X, y = stack.member_data("forest", held_out=True)
    assert (len(X), len(stack.member_data("forest")[0])) == (90, 360)
    found = permutation_importance(stack.members_["forest"], X, y, n_repeats=1)
    assert len(found.importances_mean) == len(stack.members_["forest"].feature_names_in_)


def test_an_update_ignores_what_is_known_and_takes_a_correction(fitted, league):
    fixture, corrected = league.loc[[440], KEYS], league[:420].copy()
    corrected.loc[395, "home_goals"] += 4
    for newer in (league[:420], corrected[380:]):
        stack = pickle.loads(pickle.dumps(fitted)).update(newer.drop(columns=["league", "season"]))
        whole = clone(fitted).fit(pd.concat([league[: newer.index[0]], newer]))
        assert len(stack.matches_) == 420
        pd.testing.assert_frame_equal(stack.forecast(fixture), whole.forecast(fixture))


def test_it_says_how_old_its_knowledge_is(fitted, league):
    fixture, last = league.loc[[410], ["home_team", "away_team"]], league["date"][399]
    assert fitted.predict(fixture)["known_until"].item() == fitted.last_result_ == last
    with pytest.warns(StaleResultsWarning, match=f"results up to {last:%Y-%m-%d}"):
        fitted.forecast(fixture.assign(date="2021-01-01"))
    with pytest.raises(PitchcastError, match=r"'Brentford'.*results up to 2018.*update"):
        fitted.predict(fixture.assign(home_team="Brentford"))
    with pytest.raises(PitchcastError, match="only later days"):
        fitted.forecast(fixture.assign(date=last))


def test_a_classifier_waits_for_a_season_to_train_on(league):
    fixture = league.loc[[60], KEYS]
    with pytest.warns(MissingMemberWarning, match="forest"):
        found = small_stack().fit(league[:55]).forecast(fixture)
    np.testing.assert_allclose(found, Elo().fit(league[:55]).predict_proba(fixture))
    with pytest.raises(PitchcastError, match="no earlier season to train logistic"):
        Stack({"logistic": LogisticRegression()}).fit(league[:55]).forecast(fixture)


def test_swapping_the_sides_on_neutral_ground_mirrors_every_classifier(league):
    members = {"logistic": "logistic", "league": ReadsWindows(), "clubs": ReadsWindows()}
    stack = Stack(members, LogisticRegression(), {"ratings": []}, club_sequences=["clubs"])
    matches = league.assign(neutral=league.index % 9 == 0)
    fixtures = matches.loc[[441, 445], KEYS].assign(neutral=[True, False])
    swapped = fixtures.assign(home_team=fixtures["away_team"], away_team=fixtures["home_team"])
    stack.fit(matches[:440])
    first, second = stack.forecast(fixtures).to_numpy(), stack.forecast(swapped).to_numpy()[:, ::-1]
    np.testing.assert_allclose(first[0], second[0], atol=1e-6)
    assert abs(first[1] - second[1]).max() > 0.02
    np.testing.assert_allclose(stack.walk_forward(matches[:440], fixtures), first, atol=1e-6)


def test_one_league_is_forecast_while_another_informs_it(league):
    both = pd.concat([league, generate_league(league="E1", seed=1)])
    assert len(small_stack(league="Premier League").fit(both).member_data("forest")[0]) == 360
    assert len(small_stack().fit(both).member_data("forest")[0]) == 720


def test_any_map_runs_the_fits(fitted, league):
    fixture = league.loc[[410], KEYS]
    with ThreadPoolExecutor(2) as pool:
        found = clone(small_stack(map=pool.map)).fit(league[:400]).forecast(fixture)
    pd.testing.assert_frame_equal(found, fitted.forecast(fixture))


def test_classes_give_the_order_for_scikit_learns_scores(fitted, league):
    later = league[400:]
    results = pd.Series(result_labels(later["home_goals"], later["away_goals"])).map(OUTCOMES)
    chances = pd.DataFrame(fitted.predict_proba(later[KEYS]), columns=fitted.classes_)
    by_hand = -np.log([chances.loc[row, result] for row, result in results.items()]).mean()
    assert log_loss(results, chances.sort_index(axis="columns")) == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"members": {"pool": OpinionPool()}}, "Use it as the meta-learner"),
        ({"members": {"scaler": StandardScaler()}}, "not a model that picks outcomes"),
        ({"meta": Elo()}, "must be a classifier"),
        ({"meta_inputs": "labels"}, "needs `probabilities`"),
        ({"meta": LogisticRegression(), "meta_target": "odds"}, "only the pool and networks"),
        ({"features": {"rating": ["elo"]}}, "features.rating: unknown key. Did you mean 'ratings'"),
        ({"member_features": {"forrest": ["form"]}}, "Did you mean 'forest'"),
        ({"member_features": {"forest": ["from"]}}, "Did you mean 'form'"),
        ({"club_sequences": ["forest"]}, "needs a model with a window"),
        ({"information": "all"}, "'all' is not allowed"),
    ],
)
def test_a_bad_argument_is_named(league, changes, message):
    with pytest.raises(PitchcastError, match=message):
        small_stack(**changes).fit(league[:200])
