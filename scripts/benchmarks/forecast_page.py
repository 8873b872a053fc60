"""What the forecast page adds: the season's history, an index of leagues, and further lines."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Measurement, time_command


def measure(data: Path) -> Iterator[Measurement]:
    england = ("--matches", str(data / "football-data/*/E[01].csv"), "--as-of", "2026-01-09")
    forecast = ("run", "forecast", *england)
    lines = ("--total", "2.75", "--handicap", "-0.25", "--score", "2-1")
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in {
            "run forecast with its history, cold": forecast,
            "the same, cached": forecast,
            "the history week by week": (*forecast, "--set", "season.history_steps=90"),
            "two leagues and their ranking": (*forecast, "--set", "league=[E0, E1]"),
            "predict with three lines": ("predict", "Arsenal", "Chelsea", *england, *lines),
        }.items():
            yield time_command(name, *arguments, home=Path(folder))
