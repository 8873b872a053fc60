"""From a stack's forecasts to scores, side markets, fair odds and their reasons."""

import numpy as np
import pandas as pd
from scipy.optimize.elementwise import find_root

from pitchcast.models.goals.grid import ScoreGrid
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.matches.schema import GOALS, KEYS, SIDES

_LINES = (1.5, 2.5, 3.5)
_HANDICAPS = {"minus_1_5": -1.5, "plus_1_5": 1.5}
_LIKELY_SCORES = 3
_LEAST_TILT = 0.02
_SHARES = (0.001, 0.999)
"""The least and the most of a match's goals that the home side is expected to score."""


def priced(forecasts: pd.DataFrame, played: pd.DataFrame) -> pd.DataFrame:
    """`forecast.csv`. All of a row comes from one score grid, so its markets agree."""
    probabilities = forecasts[PROBABILITIES].to_numpy()
    grid = _score_grid(probabilities, _total_goals(forecasts, played))
    table = forecasts[[*KEYS, *PROBABILITIES]].copy()
    table[["home_expected_goals", "away_expected_goals"]] = grid.expected_goals()
    for line in _LINES:
        table[f"p_over_{line}".replace(".", "_")] = grid.over(line)
    table["p_both_score"] = grid.both_score()
    for name, line in _HANDICAPS.items():
        table[f"p_home_{name}"] = grid.asian_handicap(line)[:, 0]
    scores, chances = grid.likeliest(_LIKELY_SCORES)
    # With their chances beside them, a spreadsheet does not read the scores as dates.
    table["likely_scores"] = [
        ", ".join(f"{h}-{a} ({chance:.0%})" for (h, a), chance in zip(*row, strict=True))
        for row in zip(scores, chances, strict=True)
    ]
    with np.errstate(divide="ignore"):
        table[["fair_home", "fair_draw", "fair_away"]] = 1 / probabilities
    return table.assign(drivers=_drivers(forecasts, table))


def member_views(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Each member's probabilities, a row for each fixture and member."""
    names = [name.removesuffix(".p_home") for name in forecasts if name.endswith(".p_home")]
    views = [
        forecasts[KEYS[2:]].assign(
            member=name, **{p: forecasts[f"{name}.{p}"] for p in PROBABILITIES}
        )
        for name in names
    ]
    return pd.concat(views).dropna(subset="p_home").sort_index(kind="stable")


def _detail(forecasts: pd.DataFrame, name: str) -> pd.Series | None:
    """A column of the first member that gives it."""
    return next((forecasts[c] for c in forecasts if c.partition(".")[2] == name), None)


def _total_goals(forecasts: pd.DataFrame, played: pd.DataFrame) -> np.ndarray:
    home, away = (_detail(forecasts, f"{side}_expected_goals") for side in SIDES)
    usual = played[GOALS].tail(1000).sum(axis=1).mean()
    totals = np.full(len(forecasts), usual) if home is None else (home + away).fillna(usual)
    return np.maximum(np.asarray(totals), 0.5)


def _score_grid(probabilities: np.ndarray, totals: np.ndarray) -> ScoreGrid:
    """Shares the goals out to match the ensemble's lean, then matches its draw as well."""
    lean = probabilities[:, 0] - probabilities[:, 2]

    def excess(share: np.ndarray, total: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        home, _, away = ScoreGrid.poisson(total * share, total * (1 - share)).outcomes().T
        return (home - away).reshape(share.shape) - wanted

    found = find_root(excess, _SHARES, args=(totals, lean), tolerances={"xatol": 1e-6})
    # With few goals expected, no share may lean far enough. The last step makes up the rest.
    share = np.where(found.success, found.x, np.where(lean < 0, *_SHARES))
    return ScoreGrid.poisson(totals * share, totals * (1 - share)).with_outcomes(probabilities)


def _drivers(forecasts: pd.DataFrame, table: pd.DataFrame) -> list[str]:
    """What tilts each fixture, in goals, by the member that rates attacks and defences.

    They add up to the expected margin: `other` holds small causes and the other members' pull.
    """
    names = ("home_attack", "away_attack", "home_defence", "away_defence", "home_advantage")
    ratings = [_detail(forecasts, name) for name in names]
    if any(rating is None for rating in ratings):
        views = member_views(forecasts).groupby(level=0)["p_home"].agg(["min", "max"])
        return [
            f"members give a home win {low:.0%} to {high:.0%}" for low, high in views.to_numpy()
        ]
    home_attack, away_attack, home_defence, away_defence, advantage = np.array(ratings)
    tilts = pd.DataFrame(
        {"attack": home_attack - away_attack, "defence": home_defence - away_defence}
    ).assign(venue=advantage)
    if (stakes := _detail(forecasts, "stakes")) is not None:
        tilts["stakes"] = stakes.to_numpy()
    if (news := _detail(forecasts, "supremacy_from_news")) is not None:
        tilts["team news"] = news.to_numpy()
    home_goals, away_goals = (table[f"{side}_expected_goals"].to_numpy() for side in SIDES)
    # Rates with a log ratio of r differ by tanh(r / 2) of their total. Each cause has its share.
    ratio = np.maximum(tilts.sum(axis=1).abs(), 1e-9)
    goals = tilts.mul((home_goals + away_goals) * np.tanh(ratio / 2) / ratio, axis=0).round(2)
    goals = goals.where(goals.abs() >= _LEAST_TILT, 0)
    goals["other"] = (home_goals - away_goals - goals.sum(axis=1)).round(2)
    return [
        "; ".join(
            f"{cause}: {home if tilt > 0 else away} +{abs(tilt):.2f}"
            for cause, tilt in sorted(causes.items(), key=lambda item: -abs(item[1]))
            if tilt
        )
        for causes, home, away in zip(
            goals.to_dict("records"), table["home_team"], table["away_team"], strict=True
        )
    ]
