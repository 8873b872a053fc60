import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pitchcast.models.networks import Network
from pitchcast.pipeline import run
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.tuning.trial import can_be_judged
from support.runs import SMALL, of_model

MLP = {"model": "mlp", "params": {"batch_size": None}}
EPOCHS = {"from": 10, "to": 200, "step": 10}


@pytest.fixture
def searched(league_csv, tmp_path):
    def call(learner, **changes):
        config = SMALL | {"base_learners": {"one": learner}} | changes
        return run(config, matches=league_csv, out=tmp_path / "out")

    return call


def test_one_forest_scores_every_smaller_forest_as_scikit_learn_would(searched):
    result = searched({"model": "random_forest", "search": {"n_estimators": {"from": 1, "to": 12}}})
    features = result.tables["features"]
    train, validation = (features[features["split"] == name] for name in ("train", "validation"))
    scaler = MinMaxScaler(clip=True).fit(train.iloc[:, 6:-1])
    expected = [
        RandomForestClassifier(trees, random_state=0)
        .fit(scaler.transform(train.iloc[:, 6:-1]), train["label"].astype(int))
        .score(scaler.transform(validation.iloc[:, 6:-1]), validation["label"].astype(int))
        for trees in range(1, 13)
    ]
    log = result.tables["one_search"].sort_values("n_estimators")
    assert log["accuracy"].tolist() == pytest.approx(expected)
    assert result.record["base_learners"]["one"] == {"n_estimators": np.argmax(expected) + 1}


def test_a_tie_goes_to_the_smaller_value(searched):
    result = searched({"model": "svm", "search": {"C": [1e-5, 1e-7, 1e-6]}})
    assert result.tables["one_search"]["accuracy"].nunique() == 1
    assert result.record["base_learners"]["one"] == {"C": 1e-7}


def test_halving_stops_losers_early_and_one_setting_turns_it_off(searched):
    learner = MLP | {"search": {"width1": {"from": 1, "to": 9}, "epochs": EPOCHS}}
    result = searched(learner, tuning={"effort": 0.001, "metric": "rps"})
    halved = result.tables["one_search"]
    assert 30 <= halved["epochs_trained"].min() <= halved["epochs_trained"].median() < 200
    refitted = result.tables["metrics"].query("model == 'one' and split == 'validation'")
    assert refitted["rps"].item() == pytest.approx(halved["rps"][0])

    whole = searched(learner, tuning={"halving": False, "metric": "rps"}).tables["one_search"]
    assert whole["epochs_trained"].tolist() == [200] * 9
    assert whole["rps"][0] <= halved["rps"][0]


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ([np.nan, np.nan, np.nan, np.nan], False),
        ([np.nan, np.nan, 1.06, 1.07], False),
        ([1.08, 1.07, 1.06, 1.05], False),
        ([1.05, 1.06, 1.07, np.nan], False),
        ([np.nan, 1.05, 1.07, 1.06], True),
    ],
)
def test_a_network_is_judged_once_its_picks_vary_and_its_loss_has_turned(losses, expected):
    assert can_be_judged([10, 20, 30, 40, 50], losses) == expected


class LateStarter(Network):
    """Picks the home side until epoch 10 * `skill`, and then forecasts that well for good."""

    def __init__(self, skill=1, epochs=10):
        self.skill, self.epochs = skill, epochs

    def fit(self, X, y):
        return self.grow(X, y, self.epochs)

    def grow(self, X, y, size):
        self.model_ = LogisticRegression().fit(X, y) if size >= 10 * self.skill else None
        return self

    def predict_proba(self, X, offset=None):
        if self.model_ is None:
            return np.tile([0.05, 0.05, 0.9], (len(X), 1))
        share = self.skill / 20
        return share * self.model_.predict_proba(X) + (1 - share) / 3


def test_no_network_is_dropped_while_it_always_picks_the_home_side(searched):
    learner = {"model": LateStarter, "search": {"skill": {"from": 1, "to": 9}, "epochs": EPOCHS}}
    log = searched(learner, tuning={"effort": 1e-6, "metric": "rps"}).tables["one_search"]
    assert log["skill"].tolist() == [9, 8, 7, 6, 5, 4, 3, 2, 1]
    # 20 epochs after each wakes, and 10 more for each round that it survives.
    assert log["epochs_trained"].tolist() == [130, 110, 100, 80, 70, 60, 50, 40, 30]


def test_a_range_without_a_step_is_searched_between_its_ends(searched):
    learner = {"model": "logistic", "search": {"C": {"from": 0.001, "to": 1}}}
    result = searched(learner, tuning={"metric": "log_loss"})
    log = result.tables["one_search"]
    assert log["C"].between(0.001, 1).all() and log["C"].nunique() == 30
    assert result.record["base_learners"]["one"] == {"C": log["C"][log["log_loss"].idxmin()]}


class Counted(LogisticRegression):
    def fit(self, X, y):
        super().fit(X, y)
        with Path(os.environ["FITS"]).open("a") as file:
            print(self.C, file=file)
        return self


def test_trials_follow_the_seed_on_any_number_of_workers_and_resume(
    searched, tmp_path, monkeypatch
):
    monkeypatch.setenv("FITS", str(fits := tmp_path / "fits"))
    search = {"C": {"from": 1e-4, "to": 100.0, "log": True}, "class_weight": [None, "balanced"]}

    def tried(model, trials, **changes):
        changes |= {"stages": ["matches", "features", "split", "tune"], "tuning": {"metric": "rps"}}
        result = searched({"model": model, "search": search, "trials": trials}, **changes)
        return result.tables["one_search"].sort_values("trial", ignore_index=True)

    first = tried(Counted, 12)
    fits.write_text("")
    longer = tried(Counted, 16)
    assert len(fits.read_text().split()) == 4
    assert longer[:12].equals(first)
    assert longer["C"].min() < 0.01 < 1 < longer["C"].max()
    assert tried(LogisticRegression, 16, workers=2).equals(longer)
    assert set(tried(LogisticRegression, 3, seed=1)["C"]).isdisjoint(longer["C"])


def test_a_budget_tries_different_points_of_a_grid(searched):
    search = {"max_depth": {"from": 1, "to": 7}, "criterion": ["gini", "entropy"]}
    learner = {"model": "sklearn.tree.DecisionTreeClassifier", "search": search, "trials": 12}
    assert len(searched(learner).tables["one_search"].groupby(list(search))) == 12


def test_a_nested_setting_is_scored_walking_forward_as_scikit_learn_would(searched):
    model = Pipeline([("scale", StandardScaler()), ("clf", LogisticRegression())])
    result = searched(
        {"model": model, "search": {"clf__C": [0.001, 1]}},
        tuning={"metric": "log_loss", "scored_on": "walk_forward"},
    )
    features = result.tables["features"]
    X, y, season = features.iloc[:, 6:-1], features["label"].astype(int), features["season"]
    scored = ["2016/17", "2017/18"]
    for C, found in result.tables["one_search"][["clf__C", "log_loss"]].to_numpy():
        reference = make_pipeline(MinMaxScaler(clip=True), model.set_params(clf__C=C))
        forecasts = [
            reference.fit(X[season < each], y[season < each]).predict_proba(X[season == each])
            for each in scored
        ]
        assert found == pytest.approx(log_loss(y[season.isin(scored)], np.vstack(forecasts)))


def test_a_meta_learner_s_search_walks_forward_too(searched):
    def losses(scored_on):
        return searched(
            {"model": "logistic"},
            split={"validation_seasons": 3},
            meta_learner={"model": "logistic", "search": {"C": [0.01, 1]}},
            tuning={"metric": "log_loss", "scored_on": scored_on},
        ).tables["meta_logistic_search"]["log_loss"]

    assert set(losses("walk_forward")).isdisjoint(losses("validation"))


@pytest.mark.parametrize(
    ("values", "others", "message"),
    [
        ({"from": 0, "to": 1}, {}, "would try only those two"),
        ({"from": 0.0, "to": 1, "log": True}, {}, "must start above 0"),
        ({"from": 1, "to": 9, "step": 2, "log": True}, {}, "has no step"),
        ({"from": 2.0, "to": 1}, {}, "runs backwards"),
        ({"from": 1, "to": float("inf")}, {}, "search.C.to"),
        ({"from": -1.0, "to": 1}, {}, "'C' parameter"),
        ({"from": 0.1, "to": 1}, {"in_turn": ["C"]}, "cannot go with"),
        ([1, 2], {"trials": 0}, "trials"),
        ([1, 2], {"early_stopping": True}, "cannot stop early"),
        ([1, 2], {"early_stopping": 20}, "a share such as 0.2"),
    ],
)
def test_a_search_that_cannot_work_is_refused(searched, values, others, message):
    with pytest.raises(InputError, match=message):
        searched({"model": "logistic", "search": {"C": values}} | others)


def test_optuna_is_imported_only_for_trials():
    code = "import sys, pitchcast.pipeline.tuning.validation; sys.exit('optuna' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


def test_settings_are_settled_in_turn(searched):
    search = {"width1": [2, 4, 6], "width2": [3, 5], "epochs": [10]}
    log = searched(MLP | {"search": search, "in_turn": ["width1", "width2"]}).tables["one_search"]
    first, second = (log[log["varied"] == name] for name in ("width1", "width2"))
    assert (len(first), len(second)) == (3, 2)
    assert set(second["width1"]) == {first["width1"].iloc[0]}


def test_a_forecaster_is_tuned_like_any_model(searched):
    result = searched({"model": "elo", "search": {"k": [20, 200]}}, tuning={"metric": "rps"})
    assert result.record["base_learners"]["one"] == {"k": 20}
    assert len(of_model(result.tables["predictions"], "one")) == 85


def test_the_best_meta_learner_is_chosen_on_validation(searched):
    candidates = {"blind": {"model": "sklearn.dummy.DummyClassifier"}, "pool": {}}
    result = searched(
        {"model": "dynamic"},
        meta_candidates=candidates,
        meta_learner={"model": "best"},
        tuning={"metric": "rps"},
    )
    scores = result.tables["metrics"].query("split == 'validation'").set_index("model")["rps"]
    assert scores["meta_pool"] < scores["meta_blind"]
    assert list(result.record["meta_learner"]) == ["pool"]


def test_the_epochs_of_a_function_that_returns_a_compiled_model_are_searched(searched):
    def compiled():
        import keras

        model = keras.Sequential([keras.layers.Dense(3, "softmax")])
        model.compile("adam", "sparse_categorical_crossentropy")
        return model

    search = {"epochs": [1, 30]}
    result = searched({"model": compiled, "search": search}, tuning={"metric": "log_loss"})
    assert result.record["base_learners"]["one"] == {"epochs": 30}
    with pytest.raises(InputError, match="no setting 'epochs'"):
        searched({"model": lambda: LogisticRegression(), "search": search})


def test_a_keras_model_of_the_wrong_shape_is_refused_before_any_search(
    searched, tmp_path, monkeypatch
):
    def wide():
        import keras

        return keras.Sequential([keras.Input((99,)), keras.layers.Dense(3, "softmax")])

    monkeypatch.setenv("FITS", str(tmp_path / "fits"))
    learners = {"first": {"model": Counted, "search": {"C": [3, 4]}}, "wide": {"model": wide}}
    with pytest.raises(InputError, match="`input_shape` parameter"):
        searched(None, base_learners=learners)
    assert not (tmp_path / "fits").exists()
