"""Local worker processes: what they run, how they fail, and that they end."""

import os
import signal
import subprocess
import sys
import threading
import types
from functools import partial
from pathlib import Path

import psutil
import pytest

from pitchcast.pipeline.errors import PitchcastError, SettingError
from pitchcast.pipeline.execution import jobs
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.execution.workers import Workers
from support.processes import has_ended, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# With no `if __name__ == "__main__"`, as users write scripts.
SLEEPERS = """
import os, pathlib, sys, time
from functools import partial
from pitchcast.pipeline.cli import app, main
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.execution.workers import Workers

def sleep(n):
    pathlib.Path("asleep").touch()
    time.sleep(200)

@app.command()
def sleepers(cluster: str = ""):
    with Workers(Cache(), count=2, cluster=cluster) as workers:
        workers.map([partial(sleep, n) for n in (1, 2)], "Sleeping")

main()
"""


@pytest.fixture(scope="module")
def workers():
    with Workers(Cache(enabled=False), count=2) as workers:
        yield workers


def twice(workers, function):
    return workers.map([partial(function)] * 2, "", cached=False)


@pytest.mark.parametrize("enabled", [True, False])
def test_equal_jobs_run_once_and_share_nothing(tmp_path, enabled):
    def job(log, n):
        with Path(log).open("a") as file:
            file.write(str(n))
        return [n]

    work = [partial(job, str(tmp_path / "log"), n) for n in (1, 2, 1)]
    results = Workers(Cache(enabled=enabled)).map(work, "")
    assert (results, (tmp_path / "log").read_text()) == ([[1], [2], [1]], "12")
    assert results[0] is not results[2]


def test_results_come_in_order_whatever_a_job_prints(workers):
    work = [partial(lambda n: print("noise") or (n, os.getpid()), n) for n in range(20)]
    numbers, processes = zip(*workers.map(work, ""), strict=True)
    assert numbers == tuple(range(20))
    assert os.getpid() not in processes


def test_what_cannot_be_pickled_is_computed_here(workers):
    lock = threading.Lock()
    assert twice(workers, lambda: lock and os.getpid()) == [os.getpid()] * 2
    assert not twice(workers, lambda: threading.Lock())[0].locked()


def test_a_result_from_other_versions_is_used_but_not_stored(workers, tmp_path, monkeypatch):
    monkeypatch.setenv("PITCHCAST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(workers, "cache", Cache())
    monkeypatch.setattr("platform.machine", lambda: "unlike the workers'")
    assert workers.map([partial(abs, -1), partial(abs, -2)], "") == [1, 2]
    assert not workers.cache.folder.exists()


def test_a_worker_is_replaced_when_it_says_that_it_has_grown(workers):
    def grow():
        jobs.WORKER_BYTES, jobs._LEAST_GROWTH_BYTES = 0, -1e9
        return os.getpid()

    assert not any(map(psutil.pid_exists, twice(workers, grow)))
    assert twice(workers, int) == [0, 0]


def test_growth_is_counted_from_after_tensorflow_is_imported(monkeypatch):
    def has_outgrown(gigabytes):
        memory = types.SimpleNamespace(rss=gigabytes * 1e9)
        monkeypatch.setattr(psutil.Process, "memory_info", lambda _: memory)
        return jobs.serve(b"").needs_renewal

    monkeypatch.setattr(jobs, "_starting_bytes", {})
    monkeypatch.delitem(sys.modules, "tensorflow", raising=False)
    assert [has_outgrown(size) for size in (0.2, 1.5, 1.6)] == [False, False, True]
    monkeypatch.setitem(sys.modules, "tensorflow", types.ModuleType("tensorflow"))
    assert [has_outgrown(size) for size in (2.0, 2.2, 2.4)] == [False, False, True]


def test_a_jobs_error_is_raised_as_it_is_and_a_death_is_explained(workers):
    def fail():
        raise SettingError("seeds", "too many")

    with pytest.raises(SettingError, match="seeds: too many") as caught:
        twice(workers, fail)
    assert "in fail" in str(caught.value.__cause__)
    with pytest.raises(PitchcastError, match="A worker process died"):
        twice(workers, partial(os._exit, 1))


@posix_only
@pytest.mark.parametrize(
    ("how", "when", "cluster"),
    [("SIGKILL", "asleep", ""), ("SIGINT", "starting", ""), ("SIGTERM", "asleep", "local")],
)
def test_workers_end_quietly_with_their_parent(tmp_path, how, when, cluster):
    if cluster:
        pytest.importorskip("distributed")
    (tmp_path / "script.py").write_text(SLEEPERS)
    parent = psutil.Popen(
        [sys.executable, "script.py", "sleepers", f"--cluster={cluster}"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    family = [parent]

    def workers_started():
        return [child for child in parent.children() if "-P" in child.cmdline()]

    try:
        wait_until((tmp_path / "asleep").exists if when == "asleep" else workers_started)
        family += parent.children(recursive=True)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if how == "SIGINT" else os.kill)(parent.pid, getattr(signal, how))
        wait_until(lambda: all(map(has_ended, family)), seconds=60)
    finally:
        for process in family:
            if not has_ended(process):
                process.kill()
    stopped = ["Stopped. Finished work is cached: run again to resume."] * (how == "SIGINT")
    assert len(family) > 1
    assert parent.communicate(timeout=60)[1].splitlines() == ["Sleeping (2)", *stopped]
