"""The paper's configs, and the published one beside stock `fit` calls."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import Measurement, cold_and_cached, time_command, time_python


def measure(data: Path) -> Iterator[Measurement]:
    matches = ("--matches", data / "epl-match-stats.csv")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        yield time_command("--help", "--help", home=home, target="0.5 s")
        yield time_command("models", "models", home=home)
        yield from cold_and_cached(
            "run quickstart", "run", "quickstart", home=home / "quick", targets=("45 s", "5 s")
        )
        cold, again = cold_and_cached(
            "run epl-published", "run", "epl-published", *matches, home=home / "published"
        )
        features = home / "published" / "runs" / "epl-published" / "features.csv"
        stock = time_python("stock", Path(__file__).with_name("stock_fits.py"), features, home=home)
        yield replace(cold, peer_seconds=stock.seconds, target="5 times faster")
        yield replace(again, target="5 s")
        targets = ("600 s, 4 GB", "5 s")
        yield from cold_and_cached(
            "run epl", "run", "epl", *matches, home=home / "epl", targets=targets
        )
