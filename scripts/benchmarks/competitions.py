"""Backtests across many competitions, and the simulator on the shipped tournaments."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Measurement, time_command


def measure(data: Path) -> Iterator[Measurement]:
    clubs = ("--matches", data / "world" / "spi-matches.csv", "--set", "league=all")
    world_cup = ("run", "world-cup-2026", "--offline", "--as-of", "2026-06-11")
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments, target in (
            ("run backtest, 40 club competitions", ("backtest", *clubs), "120 s, 4 GB"),
            ("run international", ("international", "--offline"), "30 s"),
        ):
            home = Path(folder) / arguments[0]
            yield time_command(f"{name}, cold", "run", *arguments, home=home, target=target)

        home = Path(folder) / "tournaments"
        yield time_command("run world-cup-2026, cold", *world_cup, home=home)
        # The stack now comes from the cache, which leaves the simulation and the report.
        many = ("--set", "season.simulations=100000")
        yield time_command("100,000 World Cups", *world_cup, *many, home=home, target="10 s, 1 GB")
        yield time_command("run asian-cup-2027", "run", "asian-cup-2027", "--offline", home=home)
