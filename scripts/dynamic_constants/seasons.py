"""Fitting and checking how widely a simulated season's strengths are spread."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from dynamic_constants.fitting import Trial, with_level
from dynamic_constants.leagues import FIRST_SEASON, SIGNALS, countries, with_signals
from pitchcast.models.dynamic import DynamicStrength, Outlook
from pitchcast.models.dynamic.prices import score_grid
from pitchcast.models.dynamic.tuning import Constants
from pitchcast.models.outcomes import PROBABILITIES, league_points
from pitchcast.models.season import simulate

KEYS = ["league", "season", "date", "home_team", "away_team"]
STARTS = {"pre-season": 0, "mid-season": 0.5}
_POINTS = league_points([[1, 0, -1], [-1, 0, 1]])


class Start(NamedTuple):
    """A season cut in two, with the model's outlook at the cut."""

    name: str
    played: pd.DataFrame
    left: pd.DataFrame
    outlook: Outlook
    newcomers: set[str]
    """Clubs that last season were in a lower division, or not in the data."""


def starts(constants: Constants, matches: pd.DataFrame, level: str, since: str) -> Iterator[Start]:
    for country in countries(with_signals(matches[matches["season"] >= FIRST_SEASON], level)):
        cuts = [
            (season["date"].sort_values().iloc[int(share * len(season))], name, season)
            for (_, label), season in country.groupby(["league", "season"])
            for name, share in STARTS.items()
            if label >= since and label > country["season"].min()
        ]
        model: DynamicStrength = Trial(constants, SIGNALS[level])
        for day, name, season in sorted(cuts, key=lambda cut: cut[0]):
            played, left = season[season["date"] < day], season[season["date"] >= day]
            outlook = model.refit(country[country["date"] < day]).outlook(left[KEYS])
            earlier = country[country["season"] < season["season"].iloc[0]]
            last = earlier[earlier["season"] == earlier["season"].max()]
            stayed = last.loc[last["league"] <= season["league"].iloc[0], "home_team"]
            yield Start(name, played, left, outlook, set(season["home_team"]) - set(stayed))


def point_errors(constants: Constants, matches: pd.DataFrame, level: str) -> pd.DataFrame:
    """For each club and start: the points it took beyond those expected, and their variance.

    The variance has three parts: `luck`, and one for each unit of `doubt` and `blind_spot` squared.
    """
    plain = replace(constants.levels[level], doubt=1, blind_spot=0)
    tables = []
    for start in starts(with_level(constants, level, plain), matches, level, since="2006"):
        forecasts, teams = start.outlook.forecasts, start.outlook.teams
        names = np.array(teams.teams)
        home, away = (forecasts[[side]].to_numpy() == names for side in ("home_team", "away_team"))
        chances = forecasts[PROBABILITIES].to_numpy()
        nudged = score_grid(forecasts["supremacy"].to_numpy() + 0.01, forecasts["pace"].to_numpy())
        margins = (start.left["home_goals"] - start.left["away_goals"]).to_numpy()
        expected, taken = _POINTS @ chances.T, league_points([margins, -margins])
        luck = _POINTS**2 @ chances.T - expected**2
        slopes = _POINTS @ (nudged.outcomes() - chances).T / 0.01
        by_supremacy = slopes[0] * home.T + slopes[1] * away.T

        sides = home * 1.0 - away
        nearest = np.abs(forecasts[["date"]].to_numpy() - teams.dates.to_numpy()).argmin(axis=1)
        dated = (np.eye(len(teams.dates))[nearest, :, None] * sides[:, None]).reshape(
            len(sides), -1
        )
        between = {"doubt": dated @ teams.covariance @ dated.T, "blind_spot": sides @ sides.T}
        table = pd.DataFrame(
            {
                "league": start.left["league"].iloc[0],
                "from": start.name,
                "newcomer": [name in start.newcomers for name in names],
                "error": (taken - expected)[0] @ home + (taken - expected)[1] @ away,
                "luck": luck[0] @ home + luck[1] @ away,
            }
        )
        for part, covariance in between.items():
            # A match's own variance is already in its forecast.
            np.fill_diagonal(covariance, 0)
            table[part] = (by_supremacy @ covariance * by_supremacy).sum(axis=1)
        tables.append(table)
    return pd.concat(tables)


def fit_spread(level: str, constants: Constants, matches: pd.DataFrame) -> Constants:
    """By the normal likelihood of the points that clubs went on to take."""
    table = point_errors(constants, matches, level)

    def misfit(spreads: np.ndarray) -> float:
        variance = table["luck"] + table[["doubt", "blind_spot"]] @ spreads**2
        return float((np.log(variance) + table["error"] ** 2 / variance).mean())

    doubt, blind_spot = np.abs(minimize(misfit, [1, 0.1]).x).tolist()
    # Too few seasons have expected goals, so their level takes the spread of the one for results.
    for name in [level, "xg"] if level == "results" else [level]:
        spread = replace(constants.levels[name], doubt=doubt, blind_spot=blind_spot)
        constants = with_level(constants, name, spread)
    return constants


def coverage(constants: Constants, matches: pd.DataFrame, level: str, since: str) -> pd.DataFrame:
    """How often simulated intervals held a club's final points, and its mean surprise in points."""
    tables = []
    for start in starts(constants, matches, level, since):
        odds = simulate(start.outlook, start.played, start.left[KEYS], seasons=2000)
        season = pd.concat([start.played, start.left])
        margins = season["home_goals"] - season["away_goals"]
        points = pd.Series(
            league_points([*margins, *-margins]), [*season["home_team"], *season["away_team"]]
        )
        final = points.groupby(level=0).sum()[list(odds.clubs)].to_numpy()
        table = pd.DataFrame({"from": start.name, "surprise": final - odds.expected_points})
        for claimed in (0.5, 0.8, 0.9):
            low, high = odds.points_interval(claimed).T
            table[f"{claimed:.0%}"] = (low <= final) & (final <= high)
        tables += [
            table.assign(clubs="all"),
            table[np.isin(odds.clubs, list(start.newcomers))].assign(clubs="promoted"),
        ]
        if season["league"].iloc[0] == "E0":
            tables.append(table.assign(clubs="E0"))
    groups = pd.concat(tables).groupby(["clubs", "from"])
    return groups.mean().assign(count=groups.size())
