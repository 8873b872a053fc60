"""Fitting the constants of expected goals, of links between leagues, and of cup ties."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import xlogy

from dynamic_constants import start
from dynamic_constants.fitting import errors, fitted, outcomes, steadied, with_level
from dynamic_constants.leagues import countries
from dynamic_constants.sample import Sample
from pitchcast.models.cups import find_cups
from pitchcast.models.dynamic.match_days import days_of
from pitchcast.models.dynamic.prices import goal_rates, score_grid
from pitchcast.models.dynamic.tuning import Constants

_BLOCKS = 4
_ERAS = (1996, 2006), (2007, 2017)
_WARM_UP_YEARS = 14


def fit_xg(constants: Constants, matches: pd.DataFrame) -> Constants:
    """The level for expected goals without shots.

    Strengths move as they do for `results`: three seasons cannot show how, and many leagues in
    such data have nothing but results.
    """
    plain = constants.levels["results"]

    def build(free: start.Free) -> Constants:
        league = (*plain.supremacy.league, start.CHANCES_AT_HOME)
        club = (*plain.supremacy.club, start.finishing(free))
        weights = start.with_chances(free, plain.weights, (0, 0, 0, free.size(0.5), free.size(0.5)))
        axis = replace(plain.supremacy, league=league, club=club)
        level = replace(plain, supremacy=axis, weights=weights)
        pace = replace(constants.pace.weights, xg_share=free.share())
        return replace(
            with_level(constants, "xg", level), pace=replace(constants.pace, weights=pace)
        )

    # Without cup ties countries are independent, so each block can hold a share of them.
    in_leagues = matches[~matches["league"].isin(find_cups(matches, days_of(matches)))]
    everywhere = [each for each in countries(in_leagues) if each["home_xg"].notna().any()]
    samples = (
        Sample(pd.concat(everywhere[n::_BLOCKS]), "xg", ["goals", "xg"]) for n in range(_BLOCKS)
    )
    return fitted(build, [partial(_residuals, sample) for sample in samples], sweeps=2)


def fit_clubs(constants: Constants, matches: pd.DataFrame) -> Constants:
    """From the cup ties of clubs, with the leagues that take part in them."""

    def build(free: start.Free) -> Constants:
        both = constants.cups | {"clubs": start.cups(free, "clubs")}
        return replace(constants, links=start.links(free), cups=both)

    is_tie = matches["league"].isin(find_cups(matches, days_of(matches)))
    leagues = matches.loc[matches["home_team"].isin(matches.loc[is_tie, "home_team"]), "league"]
    sample = Sample(matches[matches["league"].isin(leagues)], "xg", ["goals", "xg"], is_tie)
    return fitted(build, [partial(_residuals, sample)], sweeps=3)


def fit_nations(constants: Constants, matches: pd.DataFrame) -> Constants:
    def build(free: start.Free) -> Constants:
        return replace(constants, cups=constants.cups | {"nations": start.cups(free, "nations")})

    years = matches["date"].dt.year
    samples = (
        Sample(
            matches[years.between(first - _WARM_UP_YEARS, last)],
            "results",
            ["goals"],
            years >= first,
        )
        for first, last in _ERAS
    )
    return fitted(build, [partial(_residuals, sample) for sample in samples], sweeps=3)


def fit_xg_beside_shots(constants: Constants, matches: pd.DataFrame) -> Constants:
    """The share of the result that expected goals take over, where there are shots too."""

    def build(level: str, base: Constants, free: start.Free) -> Constants:
        weights = replace(base.levels[level].weights, xg_share=free.share())
        return with_level(base, level, replace(base.levels[level], weights=weights))

    def residuals(sample: Sample, trial: Constants) -> np.ndarray:
        return errors(score_grid(*sample.walk(trial)).outcomes(), steadied(sample.scored))

    has_xg = matches["home_xg"].notna()
    first = matches.loc[has_xg, "date"].min()
    recent = matches[
        (matches["date"] > first - pd.DateOffset(years=4)) & (matches["league"] == "E0")
    ]
    for level in ("stats", "past_odds"):
        sample = Sample(
            recent, level, ["goals", "shots", "xg", *["odds"] * (level != "stats")], has_xg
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
