"""Checking stored downloads, the international results, and reading the ledger."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.timing import Measurement, best_seconds, time_command
from pitchcast.pipeline.forecasting.ledger import read_ledger, record
from pitchcast.pipeline.sources import read_matches


def measure(data: Path) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (store := home / "data" / "downloads" / "v1" / "football-data" / "E0").mkdir(parents=True)
        for year in range(16, 26):
            season = data / "football-data" / f"{year}{year + 1}" / "E0.csv"
            shutil.copyfile(season, store / f"20{year}.csv")
        for name in ("unchecked", "checked"):
            yield time_command(f"fetch local, ten {name} seasons", "fetch", "local", home=home)
        yield time_command("fetch international", "fetch", "international", "--offline", home=home)

        season = read_matches(store / "2025.csv").matches
        forecasts = season.assign(p_home=0.5, p_draw=0.3, p_away=0.2)
        for weeks in (20, 200):
            ledger = home / f"{weeks}.jsonl"
            record(ledger, pd.concat([forecasts] * weeks), "benchmark")
            seconds = best_seconds(lambda path=ledger: read_ledger(path))
            yield Measurement(f"read_ledger, {weeks * len(season):,} lines", seconds)
