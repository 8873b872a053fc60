"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from functools import partial

import pandas as pd
import pytest

from pitchcast.pipeline import run
from pitchcast.pipeline.errors import PitchcastError, UnreachableError
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.execution.workers import Workers
from support.leagues import generate_league
from support.processes import wait_until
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


@pytest.fixture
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


def test_a_run_survives_a_killed_worker_and_names_a_killed_scheduler(
    address, tmp_path, league, capfd
):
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
        scheduler_id = client.run_on_scheduler(os.getpid)

    def kill_the_scheduler():
        os.kill(scheduler_id, 9)
        time.sleep(60)

    with (
        pytest.raises(UnreachableError, match="stopped answering"),
        Workers(Cache(enabled=False), cluster=address) as workers,
    ):
        workers.map([partial(kill_the_scheduler)], "")
    assert "Traceback" not in capfd.readouterr().err


@pytest.fixture
def cluster():
    """A scheduler in this process, with no workers."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(
        n_workers=0, threads_per_worker=1, processes=False, silence_logs=60, **options
    ) as cluster:
        yield cluster


def run_on(cluster, *jobs):
    with Workers(Cache(enabled=False), cluster=cluster.scheduler_address) as workers:
        return workers.map([partial(job) for job in jobs], "", cached=False)


def test_a_single_worker_with_one_thread_is_used(cluster):
    cluster.scale(1)
    [worker] = run_on(cluster, lambda: distributed.get_worker().address)
    assert worker in cluster.scheduler.workers


def test_a_scheduler_with_no_workers_is_unreachable(cluster, monkeypatch):
    monkeypatch.setattr("pitchcast.pipeline.execution.cluster.PATIENCE_SECONDS", 0.1)
    with pytest.raises(UnreachableError, match="has had no workers"):
        run_on(cluster, int)


def test_workers_that_are_paused_for_memory_are_not_waited_for(cluster, monkeypatch):
    monkeypatch.setattr("pitchcast.pipeline.execution.cluster.PATIENCE_SECONDS", 0.1)
    cluster.new_spec["options"]["memory_limit"] = "10MB"
    cluster.scale(1)
    wait_until(lambda: cluster.scheduler.workers and not cluster.scheduler.running)
    with pytest.raises(PitchcastError, match=r"paused every worker .* for lack of memory"):
        run_on(cluster, int)


def test_a_local_cluster_and_local_workers_equal_one_process(tmp_path, league_csv):
    members = {"mlp": {"params": {"epochs": 10}}, "gradient_boosting": {}}
    config = write_config(tmp_path, base_learners=members, seeds=2, cache=False)
    one, *others = (
        run(config, matches=league_csv, out=tmp_path / "out", set=settings).tables["predictions"]
        for settings in ({}, {"workers": 2}, {"cluster": "local"})
    )
    for other in others:
        pd.testing.assert_frame_equal(other, one, check_exact=True)
