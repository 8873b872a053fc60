"""Fitting the constants of expected goals, of links between leagues, and of cup ties."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import xlogy

from dynamic_constants import start
from dynamic_constants.fitting import errors, fitted, outcomes, steadied, with_level
from dynamic_constants.sample import Sample
from pitchcast.models.dynamic.axis import Kind, Trait
from pitchcast.models.dynamic.prices import goal_rates, score_grid
from pitchcast.models.dynamic.tuning import Constants

NATIONS_FROM, NATIONS_SCORED_FROM = "1980", "1998"


def fit_clubs(constants: Constants, matches: pd.DataFrame) -> Constants:
    """From clubs of many leagues, with expected goals but no shots or odds."""

    def build(free: start.Free) -> Constants:
        level = constants.levels["results"]
        bias = Trait(kind=Kind.CHANCES_BIAS, spread=0.1, drift=0.02)
        # Sliced, so that fitting again replaces the traits of the last fit.
        league, club = level.supremacy.league[:1], level.supremacy.club[:4]
        axis = replace(level.supremacy, league=(*league, bias), club=(*club, start.finishing(free)))
        weights = start.with_chances(free, level.weights, (0, 0, 0, free.size(0.5), free.size(0.5)))
        pace = replace(constants.pace.weights, xg_share=free.share())
        return replace(
            with_level(constants, "results", replace(level, supremacy=axis, weights=weights)),
            pace=replace(constants.pace, weights=pace),
            links=start.links(free),
            cups=constants.cups | {"clubs": start.cups(free, "clubs")},
        )

    return fitted(
        build, [partial(_residuals, Sample(matches, "results", ["goals", "xg"]))], sweeps=5
    )


def fit_nations(constants: Constants, matches: pd.DataFrame) -> Constants:
    def build(free: start.Free) -> Constants:
        return replace(constants, cups=constants.cups | {"nations": start.cups(free, "nations")})

    sample = Sample(
        matches[matches["date"] >= NATIONS_FROM], "results", ["goals"], NATIONS_SCORED_FROM
    )
    return fitted(build, [partial(_residuals, sample)], sweeps=6)


def fit_xg_beside_shots(constants: Constants, matches: pd.DataFrame) -> Constants:
    """The share of the result that expected goals take over, where there are shots too."""

    def build(level: str, base: Constants, free: start.Free) -> Constants:
        weights = replace(base.levels[level].weights, xg_share=free.share())
        return with_level(base, level, replace(base.levels[level], weights=weights))

    def residuals(sample: Sample, trial: Constants) -> np.ndarray:
        return errors(score_grid(*sample.walk(trial)).outcomes(), steadied(sample.scored))

    first = matches.loc[matches["home_xg"].notna(), "date"].min()
    recent = matches[
        (matches["date"] > first - pd.DateOffset(years=4)) & (matches["league"] == "E0")
    ]
    for level in ("stats", "past_odds"):
        sample = Sample(
            recent, level, ["goals", "shots", "xg", *["odds"] * (level != "stats")], first
        )
        constants = fitted(partial(build, level, constants), [partial(residuals, sample)], sweeps=4)
    return constants


def _residuals(sample: Sample, trial: Constants) -> np.ndarray:
    """Those of the RPS and, with less weight, those of total goals."""
    supremacy, pace = sample.walk(trial)
    goals = sample.scored[["home_goals", "away_goals"]].to_numpy(float).sum(axis=1)
    # Poisson deviance residuals, so that a rout by ten does not outweigh a hundred matches.
    expected = np.sum(goal_rates(supremacy, pace), axis=0)
    deviance = 2 * (xlogy(goals, goals / expected) - goals + expected)
    by_goals = np.sign(expected - goals) * np.sqrt(deviance.clip(0)) / 5
    return np.append(
        errors(score_grid(supremacy, pace).outcomes(), outcomes(sample.scored)), by_goals
    )
