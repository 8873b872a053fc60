"""The simulator, on the shipped tournaments."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Measurement, time_command


def measure(data: Path) -> Iterator[Measurement]:
    world_cup = ("run", "world-cup-2026", "--offline", "--as-of", "2026-06-11")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        yield time_command("run world-cup-2026, cold", *world_cup, home=home)
        # The stack now comes from the cache, which leaves the simulation and the report.
        many = ("--set", "season.simulations=100000")
        yield time_command("100,000 World Cups", *world_cup, *many, home=home, target="10 s, 1 GB")
        yield time_command("run asian-cup-2027", "run", "asian-cup-2027", "--offline", home=home)
