"""How a benchmark is timed and reported. Each sibling module has `measure(data)`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Measurement:
    """One row of the results. `peer_seconds` is the alternative's time in the same run."""

    name: str
    seconds: float
    peak_mb: float | None = None
    peer_seconds: float | None = None
    target: str = ""


def best_seconds(work: Callable[[], object], *, repeats: int = 3) -> float:
    """The shortest of a few calls in this process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_python(name: str, *arguments: object, home: Path, target: str = "") -> Measurement:
    """Time a new Python process, and the peak of its and its workers' summed resident memory.

    It runs in `home`, which also holds its cache and data folders: a new `home` is a cold run.
    """
    home.mkdir(parents=True, exist_ok=True)
    folders = {"PITCHCAST_CACHE_DIR": str(home / "cache"), "PITCHCAST_DATA_DIR": str(home / "data")}
    command = [sys.executable, *map(str, arguments)]
    peak = 0
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = psutil.Popen(
            command, cwd=home, env=os.environ | folders, stdout=output, stderr=subprocess.STDOUT
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(timeout=0.05)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            raise RuntimeError(f"{name} failed:\n{output.read()}")
    return Measurement(name, seconds, peak / 1e6, target=target)


def time_command(name: str, *arguments: object, home: Path, target: str = "") -> Measurement:
    """Time `pitchcast ARGUMENTS`, as `time_python` does."""
    return time_python(name, "-m", "pitchcast.pipeline.cli", *arguments, home=home, target=target)


def cold_and_cached(
    name: str, *arguments: object, home: Path, targets: tuple[str, str] = ("", "")
) -> Iterator[Measurement]:
    """Time `pitchcast ARGUMENTS` in a new `home`, and then again unchanged."""
    for state, target in zip(("cold", "again"), targets, strict=True):
        yield time_command(f"{name}, {state}", *arguments, home=home, target=target)
