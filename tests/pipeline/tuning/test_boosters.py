import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pitchcast.pipeline import run
from support.runs import SMALL

RANDOM_TREES = {
    "xgboost.XGBClassifier": {"subsample": 0.5},
    "lightgbm.LGBMClassifier": {"colsample_bytree": 0.5},
    "catboost.CatBoostClassifier": {},
}


@pytest.fixture(params=RANDOM_TREES)
def booster(request):
    """A library's import path, its class, and settings under which the seed matters."""
    library, name = request.param.split(".")
    module = pytest.importorskip(library, reason='needs pip install ".[boosting]"')
    return request.param, getattr(module, name), RANDOM_TREES[request.param] | {"max_depth": 2}


def trees(model):
    if hasattr(model, "tree_count_"):
        return model.tree_count_
    if hasattr(model, "booster_"):
        return model.booster_.current_iteration()
    return model.get_booster().num_boosted_rounds()


def test_a_booster_gets_seeds_stops_early_and_leaves_no_trace(
    booster, league_csv, tmp_path, monkeypatch, capfd, recwarn
):
    path, kind, params = booster
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    long = params | {"n_estimators": 2000, "learning_rate": 0.3}
    learners = {
        "named": {"model": path, "params": params, "search": {"n_estimators": [3, 6]}},
        "piped": {"model": make_pipeline(StandardScaler(), kind(**params, n_estimators=5))},
        "stopped": {"model": path, "params": long, "early_stopping": True},
        "patient": {"model": kind(**long, early_stopping_rounds=3)},
    }
    config = SMALL | {"base_learners": learners, "seeds": 2}
    result = run(config, matches=league_csv, out=tmp_path / "out")

    scores = result.tables["metrics"].query("split == 'test'").groupby("model")["rps"].nunique()
    assert scores[list(learners)].tolist() == [2] * 4
    for name in ("stopped", "patient"):
        assert trees(result.stack.members_[name].estimator_) < 200
    assert list(folder.iterdir()) == []
    assert capfd.readouterr() == ("", "")
    assert [str(warning.message) for warning in recwarn] == []
