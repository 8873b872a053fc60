"""Measure speed and memory on a quiet machine, and print a Markdown table for each part.

    python scripts/benchmark.py --data FOLDER [PART ...]

FOLDER holds the publishers' data; docs/benchmarks.md says which.
"""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.timing import Measurement

PARTS = (
    "competitions",
    "paper",
    "networks",
    "stack",
    "forecasting",
    "forecast_page",
    "team_news",
    "reading",
    "goal_models",
    "dynamic",
    "studies",
    "player_mass",
    "experiments",
    "caching",
    "downloads",
    "scaling",
)


def row(result: Measurement) -> str:
    peer = result.peer_seconds
    cells = (
        result.name,
        f"{result.seconds:.3g}",
        f"{result.peak_mb:,.0f}" if result.peak_mb else "",
        f"{peer:.3g} ({peer / result.seconds:.1f} times ours)" if peer else "",
        result.target,
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    for part in options.parts or PARTS:
        print(f"\n## {part}\n\n| What | Seconds | Peak MB | Alternative, seconds | Target |")
        print("|---|--:|--:|--:|---|")
        for result in import_module(f"benchmarks.{part}").measure(options.data.resolve()):
            print(row(result), flush=True)


if __name__ == "__main__":
    main()
