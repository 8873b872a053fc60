import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import PitchcastError, Stack, run
from support import users_models
from support.runs import of_model, write_config


@pytest.fixture
def folder(tmp_path):
    shutil.copy(users_models.__file__, tmp_path / "models.py")
    return tmp_path


@pytest.mark.parametrize("inputs", ["labels", "probabilities"])
def test_any_kind_of_model_joins_the_stack(folder, league_csv, inputs):
    members = {
        "importable": {"model": "sklearn.neighbors.KNeighborsClassifier"},
        "no_probabilities": {"model": "sklearn.linear_model.RidgeClassifier"},
        "own": {"model": "models.py:Shrunk", "search": {"strength": [1, 10]}},
        "bare": {"model": "models.py:AlwaysDraw"},
        "windowed": {"model": "models.py:SeesWindows"},
        "function": {"model": "models.py:small_network", "search": {"epochs": [5, 10]}},
        "subclass": {"model": "models.py:Recurrent", "params": {"epochs": 5}},
        "forecaster": {"model": "models.py:BaseRates"},
    }
    meta = {"model": "models.py:Shrunk", "inputs": inputs, "search": {"strength": [1, 100]}}
    config = write_config(folder, base_learners=members, meta_learner=meta)
    predictions = run(config, matches=league_csv, out=folder / "out").tables["predictions"]
    for name in [*members, "ensemble"]:
        own = of_model(predictions, name)
        assert len(own) == 85
        np.testing.assert_allclose(own[PROBABILITIES].sum(axis=1), 1)
    bare = of_model(predictions, "bare")
    assert set(bare["predicted"]) == {"D"}
    assert (bare["p_home"] > bare["p_draw"]).all()


def test_a_keras_model_subclass_in_a_file_that_imports_keras(tmp_path, league_csv):
    (tmp_path / "net.py").write_text(
        "import keras\n\n"
        "class Net(keras.Model):\n"
        "    def __init__(self, units=2):\n"
        "        super().__init__()\n"
        "        self.hidden = keras.layers.Dense(units)\n"
        "        self.out = keras.layers.Dense(3, activation='softmax')\n\n"
        "    def call(self, inputs):\n"
        "        return self.out(self.hidden(inputs))\n"
    )
    learner = {"model": "net.py:Net", "params": {"units": 3, "epochs": 5}}
    config = write_config(tmp_path, base_learners={"net": learner}, seeds=2)
    metrics = run(config, matches=league_csv, out=tmp_path / "out").tables["metrics"]
    assert metrics.query("model == 'net' and split == 'test'")["rps"].nunique() == 2


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ("Raises", "ZeroDivisionError: division by zero"),
        ("GivesNaN", "returned NaN for 255 of 255 matches"),
        ("WrongShape", "returned probabilities of shape (255, 2)"),
        ("WrongLabels", "starting ['H', 'H', 'H']"),
        ("ForecastsNaN", "returned NaN"),
        ("ForgetsTheIndex", "on the index of its fixtures"),
        ("NegativeGoals", "expected goals that are negative"),
    ],
)
def test_a_faulty_model_is_named_with_the_reason(command, folder, league_csv, model, reason):
    config = write_config(folder, base_learners={"mine": {"model": f"models.py:{model}"}})
    status, _, error = command("run", config, "--matches", league_csv)
    assert status == 2
    assert "The model 'mine'" in error
    assert reason in error


def test_editing_a_model_file_refits_only_what_depends_on_it(command, folder, league_csv):
    members = {"naive_bayes": {}, "mine": {"model": "models.py:Shrunk"}}
    arguments = ("run", write_config(folder, base_learners=members), "--matches", league_csv)
    command(*arguments)
    before = pd.read_csv("runs/mine/predictions.csv")
    assert command(*arguments)[2] == ""

    source = folder / "models.py"
    source.write_text(source.read_text().replace("strength=1.0", "strength=50.0"))
    assert "Base learners (1)" in command(*arguments)[2]
    after = pd.read_csv("runs/mine/predictions.csv")
    assert not of_model(before, "mine").equals(of_model(after, "mine"))


def test_a_saved_stack_needs_neither_the_model_file_nor_the_data(folder, league, league_csv):
    config = write_config(folder, base_learners={"mine": {"model": "models.py:Shrunk"}, "elo": {}})
    stack = run(config, matches=league_csv, out=folder / "out").stack
    stack.save(folder / "stack.bin")
    fixture = league.tail(1)[["home_team", "away_team"]]
    fixture.to_csv(folder / "fixture.csv")
    (folder / "models.py").unlink()
    script = (
        "import pandas as pd; from pitchcast.pipeline import Stack; "
        "print(Stack.load('stack.bin').predict(pd.read_csv('fixture.csv')).p_home.item())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=folder)
    assert float(printed) == pytest.approx(stack.predict(fixture)["p_home"].item())

    with pytest.raises(PitchcastError, match="only later days"):
        stack.predict(fixture.assign(date="2018-01-01"))
    with pytest.raises(PitchcastError, match="is not a file that"):
        Stack.load(league_csv)
    (folder / "stack.bin").write_bytes((folder / "stack.bin").read_bytes()[:500])
    with pytest.raises(PitchcastError, match="is damaged"):
        Stack.load(folder / "stack.bin")


def test_fixtures_may_have_times_and_categories_but_no_gaps(folder, league, league_csv):
    config = write_config(folder, base_learners={"elo": {}})
    stack = run(config, matches=league_csv, out=folder / "out").stack
    plain = league.tail(2)[["home_team", "away_team"]].assign(date="2019-06-01")
    typed = plain.astype("category").assign(date=["2019-06-01T14:00:00Z", "2019-06-01 20:00+02:00"])
    pd.testing.assert_frame_equal(stack.predict(typed), stack.predict(plain))
    for column in plain:
        with pytest.raises(PitchcastError, match="lacks a club or its date"):
            stack.predict(plain.assign(**{column: [None, plain[column].iloc[1]]}))


def test_an_estimator_can_be_a_setting_from_python(folder, league_csv, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    bagged = {"model": "sklearn.ensemble.BaggingClassifier", "params": {"estimator": GaussianNB()}}
    run(write_config(folder), matches=league_csv, out="~/out", set={"base_learners.bag": bagged})
    assert '"estimator": "GaussianNB()"' in (folder / "out" / "run.json").read_text()


def test_asking_for_an_absent_gpu_is_an_error(command, tmp_path, league_csv):
    from pitchcast.pipeline.execution.device import choose_device

    if choose_device("auto") == "gpu":
        pytest.skip("there is a GPU")
    config = write_config(tmp_path, base_learners={"mlp": {}}, device="gpu")
    status, _, error = command("run", config, "--matches", league_csv)
    assert (status, "device: 'gpu' was asked for" in error) == (2, True)
