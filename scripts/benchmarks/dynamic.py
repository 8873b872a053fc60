"""The dynamic model alone: refitting, single forecasts, many competitions and many clubs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Measurement, best_seconds
from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.goals import DixonColes
from pitchcast.models.ratings import Elo
from pitchcast.pipeline.sources import read_matches

KEYS = ["league", "season", "date", "home_team", "away_team", "neutral"]


def measure(data: Path) -> Iterator[Measurement]:
    yield from one_more_round(results(data / "football-data" / "*" / "E[01].csv").tail(20_000))
    for name, file, since, target in (
        ("40 club competitions", "spi-matches.csv", "2019-07-01", "40 s"),
        ("nations", "international-results.csv", "2018-01-01", "10 s"),
    ):
        matches = results(data / "world" / file)
        fixtures = matches[matches["date"] >= since].filter(KEYS)
        walk = partial(DynamicStrength().walk_forward, matches, fixtures)
        yield Measurement(
            f"dynamic, one pass, {name}", best_seconds(walk, repeats=1), target=target
        )
    for count, clubs in ((4500, 150), (4500, 300), (4500, 700), (45_000, 7000)):
        matches = random_pairings(count, clubs)
        walk = partial(DynamicStrength().walk_forward, matches, matches.filter(KEYS))
        yield Measurement(
            f"dynamic, {count:,} matches of {clubs:,} clubs", best_seconds(walk, repeats=1)
        )


def results(path: Path) -> pd.DataFrame:
    matches, _ = read_matches(path)
    return matches[matches["home_goals"].notna()].sort_values("date")


def one_more_round(matches: pd.DataFrame) -> Iterator[Measurement]:
    earlier = matches[matches["date"] < matches["date"].iloc[-22]]
    for model in (DynamicStrength(), DixonColes(), Elo()):
        name = type(model).__name__
        refit = partial(model.fit(earlier).refit, matches)
        yield Measurement(
            f"{name}, refit for one round", best_seconds(refit, repeats=1), target="0.05 s"
        )
        forecast = partial(model.forecast, matches.tail(1).filter(KEYS))
        yield Measurement(f"{name}, one fixture", best_seconds(forecast), target="0.0025 s")


def random_pairings(count: int, clubs: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    home = rng.integers(clubs, size=count)
    away = (home + rng.integers(1, clubs, count)) % clubs
    dates = pd.Timestamp("2020-08-01") + pd.to_timedelta(np.sort(rng.integers(0, 1000, count)), "D")
    goals = rng.poisson([[1.5], [1.2]], (2, count))
    return pd.DataFrame(
        {"date": dates, "home_team": home.astype(str), "away_team": away.astype(str)}
    ).assign(league="E0", home_goals=goals[0], away_goals=goals[1])
