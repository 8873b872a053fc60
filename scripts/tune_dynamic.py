"""Score, refit and calibrate the dynamic model's constants, on seasons up to 2016/17.

    python scripts/tune_dynamic.py score FILE...       RPS gap to the odds, by league
    python scripts/tune_dynamic.py refit FILE...       least squares from the shipped constants
    python scripts/tune_dynamic.py coverage FILE...    how often intervals of final points hold

Later seasons are dropped as the files are read.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pprint import pprint
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.dynamic.evidence import Signal
from pitchcast.models.dynamic.tuning import TUNINGS, Tuning
from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.evaluation.scores import Estimate
from pitchcast.pipeline.forecasting.coverage import coverage_table, replay_season
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, KEYS, ODDS, is_played
from pitchcast.pipeline.sources import read_matches

SIGNALS: dict[str, list[Signal]] = {
    "results": ["goals"],
    "stats": ["goals", "shots"],
    "past_odds": ["goals", "shots", "odds"],
}
FITTED_FROM, JUDGED_FROM = "2005", "2010"
MARKET_SHARE = 0.2
"""The fit's target is the outcome moved this far towards the odds, which steadies it."""

FIXED = {
    *("kind", "away_sign", "usual", "league", "shift_spread", "result_noise", "xg_share"),
    *("doubt", "blind_spot"),
}
"""These are structure, only set a scale, or cannot be learned from match forecasts."""


class Trial(DynamicStrength):
    def __init__(self, *, signals: list[Signal], tuning: Tuning) -> None:
        super().__init__(signals=signals)
        self.tuning = tuning

    def tuning_for(self, level: str) -> Tuning:
        return self.tuning


def countries(matches: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (country for _, country in matches.groupby(matches["league"].str.rstrip("0123")))


def scored(matches: pd.DataFrame, level: str, since: str) -> pd.DataFrame:
    """The matches that have odds to compare with and, for `stats`, shots."""
    wanted = (matches["season"] >= since) & ~np.isnan(market(matches)[:, 0])
    has_shots = matches.reindex(columns=["home_shots"])["home_shots"].notna()
    return matches[wanted & (has_shots | (level != "stats"))]


def market(matches: pd.DataFrame) -> np.ndarray:
    closing, earlier = (matches.reindex(columns=c).to_numpy() for c in (CLOSING_ODDS, ODDS))
    return implied_probabilities(np.where(np.isnan(closing), earlier, closing))


def outcomes(matches: pd.DataFrame) -> np.ndarray:
    return np.sign(matches["home_goals"] - matches["away_goals"]).to_numpy()[:, None] == [1, 0, -1]


def forecast(model: DynamicStrength, matches: pd.DataFrame, asked: pd.DataFrame) -> np.ndarray:
    forecasts = pd.concat(
        model.walk_forward(country, asked.loc[asked.index.isin(country.index), KEYS])
        for country in countries(matches)
    )
    return forecasts.loc[asked.index, PROBABILITIES].to_numpy()


def errors(probabilities: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Two for each match, whose mean square is its RPS."""
    return (probabilities - target)[:, [0, 2]]


def score(matches: pd.DataFrame, level: str) -> None:
    asked = scored(matches, level, JUDGED_FROM)
    ours = forecast(DynamicStrength(signals=SIGNALS[level]), matches, asked)
    rps = [(errors(p, outcomes(asked)) ** 2).mean(axis=1) for p in (ours, market(asked))]
    gaps = pd.Series(rps[0] - rps[1], asked["league"])
    for league, own in [*gaps.groupby("league"), ("all", gaps)]:
        print(f"{league:4} {len(own):6} matches  gap {Estimate.of(own).text()}")


def scaled(value: Any, factors: Iterator[float]) -> Any:
    """`value` with each free constant multiplied by the next of `factors`. Zeros stay zero."""
    if isinstance(value, tuple):
        return tuple(scaled(part, factors) for part in value)
    if isinstance(value, int | float):
        return value * next(factors) if value and value < 1e6 else value
    free = [name for name in value.__dataclass_fields__ if name not in FIXED]
    return replace(value, **{name: scaled(getattr(value, name), factors) for name in free})


def refit(matches: pd.DataFrame, level: str) -> None:
    asked = scored(matches, level, FITTED_FROM)
    target = (1 - MARKET_SHARE) * outcomes(asked) + MARKET_SHARE * market(asked)
    counter = iter(range(1000))
    scaled(TUNINGS[level], counter)

    def tuning(steps: np.ndarray) -> Tuning:
        return scaled(TUNINGS[level], iter(np.exp(steps).tolist()))

    def residuals(steps: np.ndarray) -> np.ndarray:
        ours = forecast(Trial(signals=SIGNALS[level], tuning=tuning(steps)), matches, asked)
        # The steps are penalised, so a constant that hardly matters stays where it is.
        return np.append(errors(ours, target), steps / 2)

    pprint(tuning(least_squares(residuals, np.zeros(next(counter)), max_nfev=3, verbose=2).x))


def coverage(matches: pd.DataFrame, level: str) -> None:
    model = DynamicStrength(signals=SIGNALS[level])
    clubs = [
        replay_season(model, country, season, share, simulations=2000)
        for country in countries(matches)
        for _, season in scored(country, level, JUDGED_FROM).groupby(["league", "season"])
        for share in (0, 0.5)
    ]
    print(coverage_table(pd.concat(clubs)).round(3).to_string(index=False))


def main() -> None:
    tasks = {task.__name__: task for task in (score, refit, coverage)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=tasks)
    parser.add_argument("files", nargs="+", help="football-data files, folders or glob patterns")
    parser.add_argument("--level", choices=SIGNALS, help="by default, each in turn")
    arguments = parser.parse_args()
    matches, _ = read_matches(arguments.files, seasons="..2016/17")
    for level in [arguments.level] if arguments.level else SIGNALS:
        print(f"\n{level}")
        if scored(matches, level, JUDGED_FROM).empty:
            print(f"No match from {JUDGED_FROM} on has odds and this level's signals.")
        else:
            tasks[arguments.task](matches[is_played(matches)], level)


if __name__ == "__main__":
    main()
