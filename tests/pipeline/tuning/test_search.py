import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import MinMaxScaler

from pitchcast.pipeline import run
from support.runs import of_model, write_config

MLP = {"model": "mlp", "params": {"batch_size": None}}
EPOCHS = {"from": 10, "to": 60, "step": 10}


@pytest.fixture
def searched(league_csv, tmp_path):
    def call(learner, **changes):
        config = write_config(tmp_path, base_learners={"one": learner}, **changes)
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
    assert halved["epochs_trained"].value_counts().to_dict() == {10: 6, 20: 2, 30: 1}
    refitted = result.tables["metrics"].query("model == 'one' and split == 'validation'")
    assert refitted["rps"].item() == pytest.approx(halved["rps"][0])

    whole = searched(learner, tuning={"halving": False, "metric": "rps"}).tables["one_search"]
    assert whole["epochs_trained"].tolist() == [60] * 9
    assert whole["rps"][0] <= halved["rps"][0]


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
