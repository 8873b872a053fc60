"""Each stage of the backtest on one generated league, at the usual size and at ten times that."""

import json
import runpy
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Measurement, time_command

_GENERATOR = Path(__file__).parents[2] / "tests" / "support" / "leagues.py"
_SEASONS = 12


def measure(data: Path) -> Iterator[Measurement]:
    generate_league = runpy.run_path(str(_GENERATOR))["generate_league"]
    with tempfile.TemporaryDirectory() as folder:
        for seasons in (_SEASONS, 10 * _SEASONS):
            home = Path(folder, str(seasons))
            home.mkdir()
            first_year = 2025 - seasons
            matches = generate_league(seasons=seasons, clubs=20, first_year=first_year)
            matches.to_csv(home / "matches.csv", index=False)
            size = f"{len(matches):,} matches"
            yield time_command(
                f"run backtest, {size}",
                *("run", "backtest", "--matches", "matches.csv", "--set", "matches.seasons=null"),
                *("--set", f"split.test={first_year + seasons // 4}..", "--set", "workers=1"),
                home=home,
            )
            record = json.loads((home / "runs" / "backtest" / "run.json").read_text())
            for stage in ("matches", "features", "stack", "evaluate", "report"):
                yield Measurement(f"its {stage} stage", record["stage_seconds"][stage])
