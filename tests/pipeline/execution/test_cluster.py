"""A real Dask scheduler and two worker processes, on loopback."""

import json
import subprocess
import sys

import pandas as pd
import pytest

from pitchcast.pipeline import run
from support.leagues import generate_league
from support.runs import write_config

distributed = pytest.importorskip("distributed")

# The first worker to fit the third candidate is killed, in the middle of the search.
MODEL = """
import os
from pathlib import Path
from sklearn.linear_model import LogisticRegression

class Fatal:
    def __init__(self, C=1.0, fuse=""):
        self.C, self.fuse = C, fuse

    def fit(self, X, y):
        if self.C == 0.1 and Path(self.fuse).is_file():
            Path(self.fuse).unlink()
            os.kill(os.getpid(), 9)
        self.model = LogisticRegression(C=self.C).fit(X, y)

    def predict_proba(self, X):
        return self.model.predict_proba(X)
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    dask = [sys.executable, "-m", "dask"]
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    options += ["--scheduler-file", "scheduler.json"]
    commands = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
    processes = [
        subprocess.Popen([*dask, *each, *options], cwd=folder, stderr=subprocess.DEVNULL)
        for each in commands
    ]
    try:
        with distributed.Client(scheduler_file=folder / "scheduler.json", timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield json.loads((folder / "scheduler.json").read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_results_equal_local_ones_though_a_worker_is_killed(address, tmp_path, league):
    pd.concat([league, generate_league(league="D1")]).to_csv(tmp_path / "matches.csv", index=False)
    (tmp_path / "fatal.py").write_text(MODEL)
    fuse = tmp_path / "fuse"
    own = {"model": "fatal.py:Fatal", "params": {"fuse": str(fuse)}}
    own["search"] = {"C": [0.001, 0.01, 0.1, 1, 10]}
    members = {"own": own, "random_forest": {"params": {"n_estimators": 10}}, "elo": {}}
    config = write_config(tmp_path, base_learners=members, seeds=2, cache=False)

    def predictions(**settings):
        # By a relative name, so that the workers, which started elsewhere, cannot find the file.
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(tmp_path)
            return run(config.name, matches="matches.csv", set=settings).tables["predictions"]

    local = predictions(league=["E0", "D1"])
    on_cluster = predictions(league=["E0", "D1"], cluster=address)
    pd.testing.assert_frame_equal(on_cluster, local, check_exact=True)

    fuse.touch()
    survived = predictions(cluster=address)
    pd.testing.assert_frame_equal(survived, local[local["league"] == "E0"], check_exact=True)
    with distributed.Client(address) as client:
        assert (fuse.exists(), len(client.nthreads())) == (False, 1)


def test_a_local_cluster_and_local_workers_equal_one_process(tmp_path, league_csv):
    members = {"mlp": {"params": {"epochs": 10}}, "gradient_boosting": {}}
    config = write_config(tmp_path, base_learners=members, seeds=2, cache=False)
    one, *others = (
        run(config, matches=league_csv, out=tmp_path / "out", set=settings).tables["predictions"]
        for settings in ({}, {"workers": 2}, {"cluster": "local"})
    )
    for other in others:
        pd.testing.assert_frame_equal(other, one, check_exact=True)
