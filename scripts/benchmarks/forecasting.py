"""Backtests, weekly forecasts, single matches and season simulation."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import (
    Measurement,
    best_seconds,
    cold_and_cached,
    time_command,
    time_python,
)
from pitchcast.pipeline import run

DIVISIONS = "[E0, E1, E2, SC0, SC1, D1, D2, N1, B1, P1, T1]"
_WHOLE_SEASONS = """
import sys
from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.season import simulate
from pitchcast.pipeline.sources import read_matches

matches, _ = read_matches(sys.argv[1])
fixtures = matches.loc[matches["season"] == "2025/26", :"away_team"]
model = DynamicStrength().fit(matches[matches["season"] < "2025/26"])
simulate(model.outlook(fixtures), matches[:0], fixtures, seasons=100_000)
"""


def measure(data: Path) -> Iterator[Measurement]:
    archive = data / "football-data"
    england = ("--matches", archive / "*" / "E[01].csv")
    week = (*england, "--as-of", "2026-01-09")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        for name, options, target in (("backtest", england, "60 s"), ("forecast", week, "15 s")):
            yield from cold_and_cached(
                f"run {name}, E0", "run", name, *options, home=home / name, targets=(target, "5 s")
            )
        yield time_command("run coverage, E0", "run", "coverage", *england, home=home / "coverage")
        yield time_command("audit backtest, E0", "audit", "backtest", *england, home=home / "audit")
        for name, options in (("embedded results", ()), ("E0 and E1 files", week)):
            for state, clubs, target in (
                ("cold", ("Arsenal", "Chelsea"), ""),
                ("other clubs", ("Leeds", "Fulham"), "2 s"),
            ):
                title = f"predict, {name}, {state}"
                yield time_command(
                    title, "predict", *clubs, *options, home=home / name, target=target
                )
        yield time_python(
            "100,000 whole seasons, with start-up, reading and fitting",
            *("-c", _WHOLE_SEASONS, archive / "2[2-5]*" / "E0.csv"),
            home=home,
            target="10 s, 1 GB",
        )
        yield from _python_calls(home)
        yield time_command(
            "run backtest, 11 divisions",
            *("run", "backtest", "--matches", archive, "--set", f"league={DIVISIONS}"),
            *("--set", "matches.seasons=null"),
            home=home / "all",
            target="480 s, 4 GB",
        )


def _python_calls(home: Path) -> Iterator[Measurement]:
    settings = {"matches.source": "embedded", "cache": False}
    seconds = best_seconds(partial(run, "backtest", out=home / "out", set=settings), repeats=1)
    yield Measurement("run() in Python, backtest of the embedded results", seconds)
