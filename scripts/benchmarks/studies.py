"""The studies of goals and strengths."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Measurement, cold_and_cached


def measure(data: Path) -> Iterator[Measurement]:
    runs = {name: [name] for name in ("goals", "strengths", "strengths-npb")}
    runs["strengths, 33 seasons"] = ["strengths", "--matches", f"{data}/football-data/*/E0.csv"]
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in runs.items():
            yield from cold_and_cached(f"run {name}", "run", *arguments, home=Path(folder, name))
