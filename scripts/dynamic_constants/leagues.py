"""Fitting the constants of league play: pace, stakes, and supremacy at each level."""

from dataclasses import replace
from functools import partial
from math import inf

import numpy as np
import pandas as pd

from dynamic_constants import start
from dynamic_constants.fitting import errors, fitted, steadied, with_level
from dynamic_constants.sample import Sample
from pitchcast.models.dynamic.evidence import Signal
from pitchcast.models.dynamic.prices import goal_rates, score_grid
from pitchcast.models.dynamic.tuning import Constants

SIGNALS: dict[str, list[Signal]] = {
    "results": ["goals"],
    "stats": ["goals", "shots"],
    "past_odds": ["goals", "shots", "odds"],
}
FIRST_SEASON = "2003"


def countries(matches: pd.DataFrame) -> list[pd.DataFrame]:
    return [country for _, country in matches.groupby(matches["league"].str.rstrip("0123"))]


def with_signals(matches: pd.DataFrame, level: str) -> pd.DataFrame:
    """For `stats`, only the divisions that mostly have shots."""
    share = matches["home_shots"].notna().groupby(matches["league"]).transform("mean")
    return matches[share > 0.5] if level == "stats" else matches


def samples(matches: pd.DataFrame, level: str) -> list[Sample]:
    """One for each country, smallest first."""
    matches = with_signals(matches[matches["season"] >= FIRST_SEASON], level)
    return [
        Sample(country, level, SIGNALS[level]) for country in sorted(countries(matches), key=len)
    ]


def fit_pace(constants: Constants, matches: pd.DataFrame) -> Constants:
    """By least squares on total goals, with each country at another level of signals in turn."""

    def residuals(sample: Sample, trial: Constants) -> np.ndarray:
        home, away = goal_rates(*sample.walk(trial))
        # Scaled to about the noise of an outcome, so that one penalty suits every stage.
        return (home + away - sample.measured.goals.sum(axis=1)) / 5

    chosen = [
        *samples(matches, "results")[:-1],
        *samples(matches, "past_odds")[:-1],
        samples(matches, "stats")[-1],
    ]
    blocks = [partial(residuals, sample) for sample in chosen]
    return fitted(lambda free: replace(constants, pace=start.pace(free)), blocks, sweeps=2)


def fit_level(level: str, constants: Constants, matches: pd.DataFrame) -> Constants:
    """By least squares on the RPS. Stakes are fitted along with `results`, and then kept."""

    def build(free: start.Free) -> Constants:
        trial = with_level(constants, level, start.level(free, level))
        return replace(trial, stakes=start.stakes(free)) if level == "results" else trial

    def residuals(
        sample: Sample, pace: np.ndarray, target: np.ndarray, trial: Constants
    ) -> np.ndarray:
        supremacy, _ = sample.walk(_without_pace(trial))
        return errors(score_grid(supremacy, pace).outcomes(), target)

    blocks = [
        partial(residuals, sample, sample.walk(constants)[1], steadied(sample.scored))
        for sample in samples(matches, level)
    ]
    return fitted(build, blocks, sweeps=4 if level == "stats" else 3)


def _without_pace(constants: Constants) -> Constants:
    """Supremacy does not depend on pace, so a pass that ignores its readings is faster."""
    ignored = dict.fromkeys(["result_noise", "chances_noise", "totals_noise", "draw_noise"], inf)
    weights = replace(constants.pace.weights, **ignored)
    return replace(constants, pace=replace(constants.pace, weights=weights))
