import gzip
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.ratings import Elo
from pitchcast.pipeline import PitchcastError, Stack
from pitchcast.pipeline.matches.schema import KEYS

# Saved by pitchcast 0.1.0 from an invented league, with a model from a file that is now gone.
FORMAT_1 = Path(__file__).parent / "saved" / "format1.bin.gz"


@pytest.fixture(scope="module")
def stack(league):
    members = {
        "elo": Elo(k=np.int64(25)),
        "forest": RandomForestClassifier(5, class_weight={0: 1, 1: 2, 2: 1}, random_state=7),
        "reduced": make_pipeline(PCA(2), LogisticRegression()),
    }
    options = {"member_features": {"forest": ["form"]}, "passthrough": ["ratings"]}
    return Stack(members, random_state=3, meta_target="odds", **options).fit(league[:400])


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        record, matches = json.loads(archive.read("stack.json")), archive.read("matches.parquet")
    change(record)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("stack.json", json.dumps(record))
        archive.writestr("matches.parquet", matches)
    return path


def test_built_in_models_come_back_without_a_pickle(stack, league, tmp_path, monkeypatch):
    stack.save(tmp_path / "stack.bin")
    with monkeypatch.context() as patch:
        patch.delattr(pickle, "loads")
        loaded = Stack.load(tmp_path / "stack.bin", allow_code=False)
    fixtures = league.loc[410:, KEYS]
    pd.testing.assert_frame_equal(loaded.predict(fixtures), stack.predict(fixtures))
    assert loaded.update(league[400:405]).last_result_ == league["date"][404]


def test_own_functions_are_saved_as_code_which_can_be_refused(league, tmp_path):
    custom = {"weekday": lambda history, fixtures: fixtures["date"].dt.day_of_week}
    stack = Stack({"logistic": "logistic"}, features={"custom": custom}).fit(league[:400])
    stack.save(tmp_path / "stack.bin")
    fixtures = league.loc[410:, KEYS]
    loaded = Stack.load(tmp_path / "stack.bin")
    pd.testing.assert_frame_equal(loaded.forecast(fixtures), stack.forecast(fixtures))
    with pytest.raises(PitchcastError, match="would run code"):
        Stack.load(tmp_path / "stack.bin", allow_code=False)


@pytest.mark.parametrize(
    ("name", "message"), [("os.getcwd", "would run code"), ("sklearn.get_config", "is damaged")]
)
def test_only_estimators_are_made_from_plain_data(stack, tmp_path, name, message):
    stack.save(tmp_path / "stack.bin")
    meta = {"$": "estimator", "class": name, "params": {}}
    rewritten(tmp_path / "stack.bin", lambda record: record["settings"].update(meta=meta))
    with pytest.raises(PitchcastError, match=message):
        Stack.load(tmp_path / "stack.bin", allow_code=False)


def test_a_stack_from_the_first_release_gives_the_forecast_that_it_gave_then(tmp_path):
    (tmp_path / "old.bin").write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    old = Stack.load(tmp_path / "old.bin")
    old.save(tmp_path / "new.bin")
    fixture = pd.DataFrame({"home_team": ["E0 Club 07"], "away_team": ["E0 Club 02"]})
    for stack in (old, Stack.load(tmp_path / "new.bin")):
        found = stack.predict(fixture).iloc[0]
        assert len(stack.matches_) == 224
        assert stack.aliases == {"Reds": "E0 Club 01"}
        assert found[[*PROBABILITIES, "elo.p_home", "own.p_home"]].tolist() == pytest.approx(
            [0.532754, 0.239333, 0.227914, 0.623966, 0.524694], abs=1e-5
        )


def test_a_damaged_or_later_file_is_named_as_such(stack, tmp_path):
    stack.save(path := tmp_path / "stack.bin")
    whole, old = path.read_bytes(), gzip.decompress(FORMAT_1.read_bytes())
    flipped = whole[:3000] + bytes([whole[3000] ^ 1]) + whole[3001:]
    for content in (whole[:-100], flipped, old[:5000]):
        (tmp_path / "bad.bin").write_bytes(content)
        with pytest.raises(PitchcastError, match=r"bad\.bin is damaged"):
            Stack.load(tmp_path / "bad.bin")
    with pytest.raises(PitchcastError, match="saved by a later pitchcast"):
        Stack.load(rewritten(path, lambda record: record.update(format=3)))
    with pytest.raises(PitchcastError, match="Cannot read"):
        Stack.load(tmp_path / "absent.bin")


def test_what_settings_alone_do_not_describe_comes_back_too(league, tmp_path):
    by_name = make_column_transformer(("passthrough", ["elo_supremacy"]))
    members = {
        "kernel": GaussianProcessClassifier(2 * RBF(), optimizer=None),
        "frames": make_pipeline(
            StandardScaler().set_output(transform="pandas"), by_name, LogisticRegression()
        ),
    }
    stack = Stack(members).fit(league[:100])
    stack.save(tmp_path / "stack.bin")
    fixtures = league.loc[110:112, KEYS]
    loaded = Stack.load(tmp_path / "stack.bin")
    pd.testing.assert_frame_equal(loaded.predict(fixtures), stack.predict(fixtures))
