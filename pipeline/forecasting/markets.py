"""From a stack's forecasts to scores, side markets, fair odds and their reasons."""

import numpy as np
import pandas as pd

from pitchcast.models.goals.grid import ScoreGrid
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.matches.schema import KEYS, SIDES
from pitchcast.pipeline.stacking.score_grids import (
    ensemble_grid,
    member_detail,
    with_margins_moved,
)

_LINES = (1.5, 2.5, 3.5)
_HANDICAPS = {"minus_1_5": -1.5, "plus_1_5": 1.5}
_LIKELY_SCORES = 3
_LEAST_TILT = 0.02


def priced(forecasts: pd.DataFrame, played: pd.DataFrame) -> pd.DataFrame:
    """`forecast.csv`. All of a row comes from one score grid, so its markets agree.

    `forecasts` are as `Stack.predict` gives them. A further column `adjustment` moves the expected
    margins by so many goals.
    """
    grid, table = score_grid(forecasts, played), forecasts[[*KEYS, *PROBABILITIES]].copy()
    is_moved = _adjustments(forecasts) != 0
    table.loc[is_moved, PROBABILITIES] = grid.outcomes()[is_moved]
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
    table[["fair_home", "fair_draw", "fair_away"]] = 1 / table[PROBABILITIES]
    return table.assign(drivers=_drivers_in_words(forecasts, table))


def score_grid(forecasts: pd.DataFrame, played: pd.DataFrame) -> ScoreGrid:
    """The grid behind `priced`."""
    return with_margins_moved(ensemble_grid(forecasts, played), _adjustments(forecasts))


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


def drivers(forecasts: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The goals by which each cause favours the home side, for forecasts and their priced `table`.

    They add up to the expected margin: `other` holds small causes and the other members' pull.
    There are no columns unless a member rates attacks and defences.
    """
    names = ("home_attack", "away_attack", "home_defence", "away_defence", "home_advantage")
    ratings = [member_detail(forecasts, name) for name in names]
    if any(rating is None for rating in ratings):
        return table[[]]
    home_attack, away_attack, home_defence, away_defence, advantage = np.array(ratings)
    tilts = pd.DataFrame(
        {"attack": home_attack - away_attack, "defence": home_defence - away_defence}, table.index
    ).assign(venue=advantage)
    for cause, name in (("stakes", "stakes"), ("team news", "supremacy_from_news")):
        if (tilt := member_detail(forecasts, name)) is not None:
            tilts[cause] = tilt.to_numpy()
    home_goals, away_goals = (table[f"{side}_expected_goals"].to_numpy() for side in SIDES)
    # Rates with a log ratio of r differ by tanh(r / 2) of their total. Each cause has its share.
    ratio = np.maximum(tilts.sum(axis=1).abs(), 1e-9)
    goals = tilts.mul((home_goals + away_goals) * np.tanh(ratio / 2) / ratio, axis=0).round(2)
    goals = goals.where(goals.abs() >= _LEAST_TILT, 0)
    goals["adjustment"] = _adjustments(forecasts).round(2)
    return goals.assign(other=(home_goals - away_goals - goals.sum(axis=1)).round(2))


def _adjustments(forecasts: pd.DataFrame) -> np.ndarray:
    return np.full(len(forecasts), forecasts.get("adjustment", 0), float)


def _drivers_in_words(forecasts: pd.DataFrame, table: pd.DataFrame) -> list[str]:
    goals = drivers(forecasts, table)
    if goals.columns.empty:
        views = member_views(forecasts).groupby(level=0)["p_home"].agg(["min", "max"])
        return [
            f"members give a home win {low:.0%} to {high:.0%}"
            for low, high in views.reindex(table.index).to_numpy()
        ]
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
