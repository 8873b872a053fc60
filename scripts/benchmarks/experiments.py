"""What eight variants that differ only in the meta-learner cost beside one run, and `compare`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Measurement, cold_and_cached, time_command

EIGHT = "grid.meta_learner.params.C=[0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]"


def measure(data: Path) -> Iterator[Measurement]:
    files = [("--matches", data / "football-data" / "*" / f"E{n}.csv") for n in (0, 1)]
    run = ["run", "backtest", *files[0], *files[1], "--set", "meta_learner.model=logistic"]
    with tempfile.TemporaryDirectory() as folder:
        alone, together = Path(folder, "alone"), Path(folder, "together")
        yield time_command("backtest with a logistic meta-learner", *run, home=alone)
        yield from cold_and_cached(
            "Eight variants of that meta-learner",
            *(*run, "--set", EIGHT),
            home=together,
            targets=("twice one run", ""),
        )
        yield time_command("compare of the eight", "compare", "runs/backtest", home=together)
