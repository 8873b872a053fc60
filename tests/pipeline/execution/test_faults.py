"""Interruptions, full disks and careless use lose nothing."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from pitchcast.pipeline import cli, run
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.output import OutputFolder
from support.processes import wait_until
from support.runs import write_config

PITCHCAST = [sys.executable, "-m", "pitchcast.pipeline.cli"]

# It logs each fit, and while the file `hold` exists it hangs in the third.
HANGING_MODEL = """
import time
from pathlib import Path
from sklearn.dummy import DummyClassifier

class Hangs(DummyClassifier):
    def __init__(self, number=0):
        super().__init__()
        self.number = number

    def fit(self, X, y):
        with Path("fits.log").open("a") as log:
            log.write(str(self.number))
        while self.number == 3 and Path("hold").exists():
            Path("hanging").touch()
            time.sleep(0.05)
        return super().fit(X, y)
"""


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if ".pitchcast" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files if path.is_file()}


@pytest.fixture
def arguments(tmp_path, league_csv, monkeypatch):
    monkeypatch.setenv("PITCHCAST_CACHE_DIR", str(tmp_path / "cache"))
    return ["run", str(write_config(tmp_path)), "--matches", str(league_csv), "--out", "out"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("how", "workers"), [("SIGINT", 2), ("SIGKILL", 1)])
def test_a_stopped_search_keeps_the_old_output_and_resumes(
    command, arguments, tmp_path, how, workers
):
    assert command(*arguments)[0] == 0
    before = contents("out")
    Path("hangs.py").write_text(HANGING_MODEL)
    Path("hold").touch()
    arguments += [
        "--set",
        "base_learners.slow={model: hangs.py:Hangs, search: {number: [1, 2, 3, 4]}}",
    ]
    with subprocess.Popen(
        [*PITCHCAST, *arguments, "--set", f"workers={workers}"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            wait_until(lambda: Path("hanging").exists() or process.poll() is not None)
            os.killpg(process.pid, getattr(signal, how))
            printed = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert "Traceback" not in printed
    assert printed.endswith("run again to resume.\n") == (how == "SIGINT")
    assert process.returncode in (130, -signal.SIGKILL)
    assert contents("out") == before

    Path("hold").unlink()
    Path("fits.log").unlink()
    assert command(*arguments)[0] == 0
    if workers == 1:
        assert Path("fits.log").read_text() == "341", "the rest of the search, then the winner"
    assert "tables/slow_search.csv" in contents("out")


@pytest.mark.parametrize("writes", [0, 5])
def test_a_full_disk_keeps_the_old_output(command, arguments, monkeypatch, writes):
    command(*arguments)
    before, room = contents("out"), iter(range(writes))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        status, _, error = command(*arguments, "--set", "seeds=2")
    assert (status, "No space left on device" in error) == (1, True)
    assert contents("out") == before
    assert command(*arguments, "--set", "seeds=2")[0] == 0


def test_a_crash_while_files_are_swapped_is_mended_by_the_next_run(command, arguments, monkeypatch):
    command(*arguments)
    replace = Path.replace

    def crash_at_metrics(source, target):
        if Path(target) == Path("out/metrics.csv"):
            raise OSError(errno.EIO, "Input/output error")
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", crash_at_metrics)
        assert command(*arguments, "--set", "seeds=2")[0] == 1
    assert command(*arguments, "--set", "seeds=3")[0] == 0


def test_two_runs_at_once_leave_one_whole_output(command, arguments):
    runs = [subprocess.Popen([*PITCHCAST, *arguments, "--set", f"seeds={n}"]) for n in (1, 2)]
    assert [process.wait(timeout=240) for process in runs] == [0, 0]
    both = contents("out")
    alone = []
    for seeds in (1, 2):
        command(*arguments, "--set", f"seeds={seeds}", "--set", "cache=false")
        alone.append(contents("out") | {"run.json": both["run.json"]})
    assert both in alone


def test_corrupt_cache_entries_are_rebuilt(command, arguments, tmp_path):
    command(*arguments)
    expected = contents("out")["predictions.csv"]
    for number, entry in enumerate(sorted((tmp_path / "cache" / "results").iterdir())):
        stored = entry.read_bytes()
        middle = len(stored) // 2
        entry.write_bytes(
            [b"", stored[:middle], stored[:middle] + b"?!" + stored[middle + 2 :]][number % 3]
        )
    status, _, progress = command(*arguments)
    assert (status, "Base learners (2)" in progress) == (0, True)
    assert contents("out")["predictions.csv"] == expected


def test_only_our_own_files_are_replaced_or_removed(command, arguments):
    command(*arguments)
    Path("out/tables/notes.csv").write_text("mine")
    Path("out/tables/betting.csv").write_text("edited")
    status, _, error = command(*arguments)
    assert (status, "holds tables/betting.csv" in error) == (2, True)

    assert command(*arguments, "--set", "stages=[matches, features, split]")[0] == 0
    left = contents("out")
    assert (left["tables/notes.csv"], left["tables/betting.csv"]) == (b"mine", b"edited")
    assert "metrics.csv" not in left


def test_a_folder_with_someone_elses_report_is_refused_before_training(command, arguments):
    Path("out").mkdir()
    Path("out/report.html").write_text("mine")
    status, _, error = command(*arguments)
    assert (status, "Base learners" in error) == (2, False)
    assert contents("out") == {"report.html": b"mine"}


@pytest.mark.parametrize("manifest", ["{}", "[]", "", '{"files": [[1, 2]]}', '{"files": null}'])
def test_a_damaged_manifest_is_named_and_nothing_is_replaced(tmp_path, manifest):
    folder = OutputFolder(tmp_path)
    folder.replace({"run.json": b"first"})
    (tmp_path / ".pitchcast" / "manifest.json").write_text(manifest)
    with pytest.raises(InputError, match=r"manifest\.json is damaged"):
        folder.replace({"run.json": b"second"})
    assert contents(tmp_path) == {"run.json": b"first"}


def test_a_pattern_reaches_the_command_whole_on_windows(tmp_path, monkeypatch):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).touch()
    seen, program = [], typer.Typer()

    @program.command()
    def read(matches: str = ""):
        seen.append(matches)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "app", program)
    monkeypatch.setattr(sys, "argv", ["pitchcast", "--matches", "*.csv"])
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "name", "nt")
        cli.main()
    assert seen == ["*.csv"]


def test_the_python_interface_prints_nothing(tmp_path, league_csv, capfd):
    run(write_config(tmp_path, cache=False), matches=league_csv, out=tmp_path / "out")
    assert capfd.readouterr() == ("", "")
