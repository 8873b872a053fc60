"""`run` with frames, dicts, estimators and functions, and models that once gave wrong numbers."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import PitchcastError, run
from pitchcast.pipeline.config.loading import load_config
from pitchcast.pipeline.tuning.lineup import resolve_lineup
from support.runs import NO_REPORT, SMALL, of_model, write_config


@pytest.fixture
def ran(league, tmp_path):
    def call(**changes):
        return run(SMALL | changes, matches=league, out=tmp_path / "out")

    return call


class Averages:
    """A meta-learner written for arrays."""

    def fit(self, X, y):
        pass

    def predict_proba(self, X):
        return X.reshape(len(X), -1, 3).mean(axis=1)


class Noisy:
    """A plain class that uses its seed at once."""

    def __init__(self, random_state=None):
        self.chances = np.random.default_rng(random_state).dirichlet([20] * 3)

    def fit(self, X, y):
        pass

    def predict_proba(self, X):
        return np.tile(self.chances, (len(X), 1))


def test_frames_dicts_and_instances_equal_files(ran, league_csv, tmp_path):
    members = {
        "logistic": LogisticRegression(max_iter=1000),
        "naive_bayes": {"model": GaussianNB()},
    }
    result = ran(base_learners=members, seed=np.int64(0))
    filed = run(write_config(tmp_path), matches=league_csv, out=tmp_path / "filed")
    pd.testing.assert_frame_equal(result.tables["predictions"], filed.tables["predictions"])
    assert not hasattr(members["logistic"], "coef_")
    assert json.loads((result.folder / "run.json").read_text())["random_models"] == []


def test_a_result_shows_as_a_short_summary(ran):
    result = ran(title="<b>mine</b>")
    assert "The ensemble picks the result of" in repr(result)
    assert len(repr(result)) < 1000
    assert "<table" in result._repr_html_()
    assert "<b>mine" not in result._repr_html_()


def test_a_meta_learner_that_averages_its_inputs_gives_the_members_mean(ran):
    predictions = ran(meta_learner={"model": Averages}).tables["predictions"]
    first, second, ensemble = (
        of_model(predictions, name)[PROBABILITIES]
        for name in ("logistic", "naive_bayes", "ensemble")
    )
    pd.testing.assert_frame_equal(ensemble, (first + second) / 2)


def test_every_kind_of_random_model_gets_each_seed(ran):
    members = {"plain": Noisy, "forest": RandomForestClassifier(3, random_state=42)}
    metrics = ran(base_learners=members, seeds=3).tables["metrics"].query("split == 'test'")
    assert metrics.groupby("model")["rps"].nunique()[list(members)].tolist() == [3, 3]


def test_one_seed_of_a_random_model_gets_no_verdict(ran):
    members = {"logistic": {}, "forest": RandomForestClassifier(3)}
    tables = ran(base_learners=members, evaluate={"contributions": True}).tables
    assert set(tables["contributions"]["verdict"]) == {"needs more seeds"}
    assert tables["ensemble_against_others"]["low"].isna().all()


def test_scikit_learns_own_stack_is_a_member(ran):
    stacked = StackingClassifier([("bayes", GaussianNB())], cv=2)
    assert len(of_model(ran(base_learners={"own": stacked}).tables["predictions"], "own")) == 85


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"base_learners": {"svm": {"C": 0.5}}}, r"go in `params: \{C: 0.5\}`"),
        (
            {"base_learners": {"random_forest": {"params": {"max_depth": "None"}}}},
            "YAML writes null",
        ),
        (
            {"meta_learner": {"model": "pitchcast.models.pool.OpinionPool", "inputs": "labels"}},
            "needs `probabilities`",
        ),
        ({"base_learners": {"elo": {"features": ["form"]}}}, "takes no features"),
        ({"stages": [*NO_REPORT, lambda stack: 1]}, "must be a function with a name"),
    ],
)
def test_a_mistake_gets_advice(ran, changes, message):
    with pytest.raises(PitchcastError, match=message):
        ran(**changes)


def test_a_stage_of_ones_own_reads_products_and_joins_the_report(tmp_path, league_csv):
    (tmp_path / "own.py").write_text(
        "def draws(matches):\n"
        "    drawn = matches['home_goals'] == matches['away_goals']\n"
        "    return drawn.groupby(matches['season']).sum().rename('drawn')\n\n"
        "def total(run, draws):\n"
        "    return f'{run.league} has {draws.sum()} draws.'\n\n"
        "def typo(match):\n"
        "    pass\n\n"
        "def broken(matches):\n"
        "    return matches['weather']\n"
    )

    def call(*names):
        config = write_config(tmp_path, stages=["matches", *(f"own.py:{name}" for name in names)])
        return run(config, matches=league_csv, out=tmp_path / "out")

    result = call("draws", "total")
    assert list(result.tables["draws"]) == ["season", "drawn"]
    assert f"E0 has {result.tables['draws']['drawn'].sum()} draws." in repr(result)
    with pytest.raises(PitchcastError, match="Did you mean 'matches'"):
        call("typo")
    with pytest.raises(PitchcastError, match="The stage 'broken' failed at line 12: KeyError"):
        call("broken")


def test_importance_finds_the_feature_and_the_member_that_matter(league, tmp_path):
    rng = np.random.default_rng(0)
    hint = league["home_goals"] - league["away_goals"] + rng.normal(0, 1, len(league))
    members = {"blind": {"model": "logistic", "features": ["form"]}, "logistic": {}}
    changes = {"base_learners": members, "meta_learner": {"model": "pool"}}
    config = SMALL | changes | {"features": {"known_before": ["hint"]}}
    tables = run(config, matches=league.assign(hint=hint), out=tmp_path).tables
    importance = tables["feature_importance"].set_index("feature")
    assert importance[["ensemble", "logistic"]].idxmax().tolist() == ["hint", "hint"]
    assert importance["blind"].dropna().index.tolist() == ["form"]
    assert tables["member_importance"].set_index("member")["rise_in_rps"].idxmax() == "logistic"
    assert tables["member_weights"].loc[0, "logistic"] > 0.5


def test_importance_on_neutral_ground_shuffles_both_orders_of_the_sides(league, tmp_path):
    matches = league.assign(home_hint=league["home_goals"], away_hint=league["away_goals"])
    changes = {"base_learners": {"logistic": {}}, "features": {"known_before": ["hint"]}}
    rises = [
        run(SMALL | changes, matches=matches.assign(neutral=neutral), out=tmp_path)
        .tables["feature_importance"]
        .set_index("feature")
        .loc["hint", "logistic"]
        for neutral in (False, True)
    ]
    assert rises[1] == pytest.approx(rises[0], rel=0.2)


def test_a_notebooks_class_goes_on_reading_its_globals(ran, league):
    cell = (
        "import numpy as np\n"
        "class Fixed:\n"
        "    def fit(self, X, y): pass\n"
        "    def predict_proba(self, X): return np.tile(CHANCES, (len(X), 1))\n"
    )
    notebook = {"__name__": "__main__"}
    exec(cell, notebook)
    for chances in ([0.2, 0.3, 0.5], [0.5, 0.3, 0.2]):
        notebook["CHANCES"] = chances
        result = ran(base_learners={"mine": notebook["Fixed"]()})
        found = result.stack.predict(league.tail(1)[["home_team", "away_team"]])
        assert found["mine.p_home"].item() == chances[2]
        assert set(of_model(result.tables["predictions"], "mine")["p_home"]) == {chances[2]}


def test_the_quickstart_can_be_given_labels():
    config = load_config("quickstart", overrides={"meta_learner.inputs": "labels"}).config
    candidates = resolve_lineup(config).candidates
    assert list(candidates) == ["logistic", "lstm"]
    assert not candidates["lstm"].can.pools_probabilities
