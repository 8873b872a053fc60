"""`Stack` from Python, open features and `epl-plus`."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.base import clone

from benchmarks.timing import Measurement, best_seconds, cold_and_cached
from pitchcast.pipeline import Stack, run
from pitchcast.pipeline.sources import read_matches

_ROUND = pd.Timestamp("2026-01-17"), pd.Timestamp("2026-01-24")


def measure(data: Path) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        yield from _fitted_stack(data, home)
        options = "--matches", data / "epl-match-stats.csv"
        yield from cold_and_cached(
            "run epl-plus",
            "run",
            "epl-plus",
            *options,
            home=home / "plus",
            targets=("120 s", "5 s"),
        )
    for seasons in ("2023/24..2025/26", "1996/97..2025/26"):
        matches, _ = read_matches(data / "football-data" / "*" / "E0.csv", seasons=seasons)
        features = {"custom": {"meetings": _meetings}}
        for name, stack in (("Elo", {}), ("Elo and a custom feature", features)):
            work = partial(Stack({"logistic": "logistic"}, features=stack).fit, matches)
            title = f"Stack.fit, logistic on {name}, {len(matches):,} matches"
            yield Measurement(title, best_seconds(work, repeats=1))


def _meetings(history: pd.DataFrame, fixtures: pd.DataFrame) -> pd.Series:
    return fixtures["home_team"].map(history["home_team"].value_counts())


def _fitted_stack(data: Path, home: Path) -> Iterator[Measurement]:
    """The backtest's stack, on the Premier League and the Championship from 2004/05."""
    matches, _ = read_matches(data / "football-data" / "*" / "E[01].csv", seasons="2004/05..")
    earlier = matches[matches["date"] < _ROUND[0]]
    settings = {"cache": False, "stages": ["matches", "features", "split", "stack"]}
    stack = clone(run("backtest", matches=earlier, out=home / "out", set=settings).stack)
    yield Measurement("Stack.fit", best_seconds(partial(stack.fit, earlier), repeats=1))
    for count, target in ((1, "0.02 s"), (10, ""), (1000, "")):
        fixtures = pd.DataFrame({"home_team": ["Arsenal"] * count, "away_team": "Chelsea"})
        seconds = best_seconds(partial(stack.predict, fixtures), repeats=10)
        yield Measurement(f"Stack.predict, a batch of {count:,}", seconds, target=target)
    for first, last, target in (
        (*_ROUND, "0.3 s"),
        (_ROUND[1], _ROUND[1] + pd.Timedelta(weeks=10), ""),
    ):
        newer = matches[matches["date"].between(first, last, inclusive="left")]
        seconds = best_seconds(partial(stack.update, newer), repeats=1)
        yield Measurement(f"Stack.update, {len(newer)} results", seconds, target=target)
    yield Measurement("Stack.save", best_seconds(partial(stack.save, home / "stack")))
    yield Measurement("Stack.load", best_seconds(partial(Stack.load, home / "stack")))
    first = best_seconds(lambda: Stack.load(home / "stack").predict(fixtures[:1]), repeats=1)
    yield Measurement("Stack.load, and a first forecast", first)
