"""How the season may end."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.outcomes import PROBABILITIES, league_points
from pitchcast.models.season import SeasonOdds, simulate
from pitchcast.pipeline.config.forecasting import SeasonSettings
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.forecasting.rules import Rules, rules_of
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.typed_fixtures import clubs_in
from pitchcast.pipeline.matches.clubs import find_club
from pitchcast.pipeline.matches.schema import GOALS, KEYS, SIDES, is_played

_SEASON_LENGTH = pd.Timedelta(days=280)
# A filter has forgotten anything older, and reading it would only cost time.
_MEMORY = pd.Timedelta(days=6 * 365)


@dataclass(frozen=True)
class SeasonForecast:
    """How the simulated seasons ended."""

    table: pd.DataFrame
    """`season.csv`."""
    rules: Rules


def forecast_season(
    model: DynamicStrength,
    history: pd.DataFrame,
    schedule: Schedule,
    forecasts: pd.DataFrame,
    settings: SeasonSettings,
    *,
    aliases: Mapping[str, str],
    seed: int,
) -> SeasonForecast:
    """Play out the schedule with strengths from `model`, centred on `forecasts`."""
    rules = rules_of(schedule.league, settings)
    season = _with_what_ifs(schedule.season[[*KEYS, *GOALS]], settings, aliases)
    played, fixtures = season[is_played(season)], season.loc[~is_played(season), KEYS]
    deductions: Counter[str] = Counter()
    for name, points in settings.deductions.items():
        deductions[_club(aliases, name, season, "deductions")] += points
    odds = play_out(
        model,
        history,
        played,
        _spread_out(fixtures, schedule),
        seasons=settings.simulations,
        seed=seed,
        tie_breaks=rules.tie_breaks,
        deductions=deductions,
        probabilities=forecasts.loc[fixtures.index, PROBABILITIES].to_numpy(),
    )
    standing = points_of(played).sub(pd.Series(deductions, dtype=float), fill_value=0)
    return SeasonForecast(_season_table(odds, rules, standing), rules)


def play_out(
    model: DynamicStrength,
    history: pd.DataFrame,
    played: pd.DataFrame,
    fixtures: pd.DataFrame,
    **options: Any,
) -> SeasonOdds:
    recent = history[history["date"] > history["date"].max() - _MEMORY]
    return simulate(clone(model).fit(recent).outlook(fixtures), played, fixtures, **options)


def points_of(played: pd.DataFrame) -> pd.Series:
    margin = played["home_goals"] - played["away_goals"]
    sides = [
        pd.Series(league_points(own), played[f"{side}_team"])
        for side, own in zip(SIDES, (margin, -margin), strict=True)
    ]
    return pd.concat(sides).groupby(level=0).sum()


def _club(aliases: Mapping[str, str], typed: str, season: pd.DataFrame, key: str) -> str:
    where = season["season"].iloc[0]
    return find_club(typed, clubs_in(season), aliases, key=f"season.{key}", where=where)


def _with_what_ifs(
    season: pd.DataFrame, settings: SeasonSettings, aliases: Mapping[str, str]
) -> pd.DataFrame:
    season = season.copy()
    for result in settings.what_if:
        home, away = (
            _club(aliases, n, season, "what_if") for n in (result.home_team, result.away_team)
        )
        left = (season["home_team"] == home) & (season["away_team"] == away) & ~is_played(season)
        if not left.any():
            raise SettingError(
                "season.what_if", f"{home} v {away} is not a fixture still to be played. Remove it."
            )
        season.loc[left.idxmax(), GOALS] = result.home_goals, result.away_goals
    return season


def _spread_out(fixtures: pd.DataFrame, schedule: Schedule) -> pd.DataFrame:
    """Undated pairings get days over what is left of a usual season, so that strengths drift."""
    undated = fixtures.index.intersection(schedule.undated)
    if undated.empty:
        return fixtures
    first = fixtures.loc[undated[0], "date"]
    days = (_SEASON_LENGTH * len(fixtures) / len(schedule.season)).days
    # The golden ratio scatters each club's pairings, which are listed side by side.
    waits = pd.to_timedelta((np.arange(len(undated)) * 0.618034 % 1 * days).astype(int), unit="D")
    fixtures = fixtures.copy()
    fixtures.loc[undated, "date"] = first + waits
    return fixtures


def _season_table(odds: SeasonOdds, rules: Rules, standing: pd.Series) -> pd.DataFrame:
    places = odds.positions
    low, high = odds.points_interval(0.9).T
    table = pd.DataFrame(
        {
            "team": odds.clubs,
            "points": standing.reindex(odds.clubs, fill_value=0).to_numpy(int),
            "expected_points": odds.expected_points,
            "points_low": low.astype(int),
            "points_high": high.astype(int),
            "p_title": places[:, 0],
            "p_top4": places[:, :4].sum(axis=1),
            "p_top": places[:, : rules.top_places].sum(axis=1),
            "p_relegation": places[:, ::-1][:, : rules.relegation_places].sum(axis=1),
        }
    )
    by_place = pd.DataFrame(places, columns=[f"position_{n + 1}" for n in range(len(places))])
    return table.join(by_place).sort_values("expected_points", ascending=False, ignore_index=True)
