"""Past seasons forecast from part-way, and scored on how they ended."""

from collections.abc import Callable
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.base import clone

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import NothingToForecastError
from pitchcast.pipeline.forecasting.markets import priced
from pitchcast.pipeline.forecasting.schedule import points_taken, running_season
from pitchcast.pipeline.forecasting.season import forecast_season, slug
from pitchcast.pipeline.forecasting.suppositions import Suppositions
from pitchcast.pipeline.matches.competitions.layout import Layout
from pitchcast.pipeline.matches.competitions.progress import Progress
from pitchcast.pipeline.matches.competitions.rules import rules_of
from pitchcast.pipeline.matches.hindsight import as_fixtures, as_known_on
from pitchcast.pipeline.matches.schema import is_played

LEVELS = {"inside_50%": 0.5, "inside_80%": 0.8, "inside_90%": 0.9}
SHARES_PLAYED = (0, 0.25, 0.5, 0.75)
_BINS = [0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1]

Ensemble = Callable[[pd.Timestamp, pd.DataFrame], pd.DataFrame]
"""Forecasts fixtures from what was known on a morning, as `Stack.predict` does."""


def replay_season(
    model: DynamicStrength,
    history: pd.DataFrame,
    season: pd.DataFrame,
    share: float,
    *,
    config: Config | None = None,
    ensemble: Ensemble | None = None,
    simulations: int = 4000,
) -> pd.DataFrame:
    """Simulate a finished `season` from the morning by which `share` of it had been played.

    A clone of `model` learns from the earlier days of `history`, and forecasts the fixtures unless
    there is an `ensemble`. The result has a row for each team, and none if the season was cut short
    or its format is unknown. Its columns are:

    - `season`, `played`, `team`, and `is_newcomer` for a team that was not there the season before;
    - for a table, the `error` of expected points, and whether each interval of `LEVELS` held;
    - for each zone and round that the matches decide, columns such as `p_title` and `is_title`.
    """
    config, (league, name) = config or Config(), season[["league", "season"]].iloc[0]
    only_rules: dict[str, object] = {
        "name": name,
        "competition": None,
        "deductions": {},
        "what_if": [],
    }
    config = config.model_copy(update={"season": config.season.model_copy(update=only_rules)})
    day = season["date"].iloc[int(share * len(season))]
    earlier = history[history["date"] < day]
    is_own = earlier["league"] == league
    before = earlier[~is_own | (earlier["season"] != name)]
    matches = pd.concat([before, as_known_on(season, day)], ignore_index=True)
    try:
        schedule = running_season(matches, league, config, today=day.date(), backdated=True)
    except NothingToForecastError:
        return pd.DataFrame()
    if not (layout := schedule.layout):
        return pd.DataFrame()
    deductions = Suppositions(layout.teams, name, config.matches.aliases).deductions(
        rules_of(league, name, date.max, config.competitions), config.season
    )
    ending = _ending(layout, season, deductions)
    if any(pairing.stage not in ending.rounds for pairing in ending.missing):
        return pd.DataFrame()

    strengths = clone(model).fit(earlier)
    fixtures = as_fixtures(schedule.season[~is_played(schedule.season)], config.information)
    if ensemble and len(fixtures):
        forecasts = priced(ensemble(day, fixtures), earlier[is_own])
    else:
        forecasts = strengths.forecast(fixtures)
    forecast = forecast_season(
        schedule, forecasts, strengths, simulations=simulations, seed=config.seed
    )
    last = before[before["league"] == league]
    last = last.loc[last["season"] == last["season"].max(), "home_team"]
    teams = pd.DataFrame({"season": name, "played": f"{share:.0%}", "team": forecast.odds.clubs})
    teams["is_newcomer"] = ~teams["team"].isin(last)
    if forecast.table is not None:
        # Deductions that were still to come are no error of the forecast.
        final = _ending(layout, season, schedule.deductions).places.points[:, 0]
        teams["error"] = forecast.odds.expected_points - final
        for column, level in LEVELS.items():
            low, high = forecast.odds.points_interval(level).T
            teams[column] = (low <= final) & (final <= high)
    for zone, (may, will) in ending.bounds().items():
        if (may == will).all() and not will.all() and zone in forecast.odds.zones:
            teams[f"p_{slug(zone)}"], teams[f"is_{slug(zone)}"] = forecast.odds.zones[zone], will
    return teams


def _ending(layout: Layout, season: pd.DataFrame, deductions: pd.DataFrame) -> Progress:
    season = season[season[["home_team", "away_team"]].isin(layout.teams).all(axis=1)]
    return Progress(layout, season, points_taken(deductions, layout))


def coverage_table(teams: pd.DataFrame) -> pd.DataFrame:
    """The share of `replay_season`'s rows inside each interval, overall and by starting point."""
    teams = teams.dropna(subset="error")
    return pd.DataFrame(
        {"season_played": label, "club_seasons": len(part)}
        | part[list(LEVELS)].astype(float).mean().to_dict()
        | {"mean_error": part["error"].abs().mean()}
        for label, part in [("all", teams), *teams.groupby("played")]
    )


def zone_forecasts(teams: pd.DataFrame) -> pd.DataFrame:
    """From `replay_season`, a row for each team and `zone`: its `chance`, and if it `happened`.

    `even` is the chance that gives every team of the season the same.
    """
    zones = [column[2:] for column in teams if column.startswith("p_")]
    keys = teams.columns.intersection(["league", "season", "played"]).tolist()
    rows = pd.concat(
        teams[keys].assign(zone=zone, chance=teams[f"p_{zone}"], happened=teams[f"is_{zone}"])
        for zone in zones
    )
    rows = rows.dropna().astype({"happened": float}).reset_index(drop=True)
    return rows.assign(even=rows.groupby([*keys, "zone"])["happened"].transform("mean"))


def brier_table(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Brier scores of `zone_forecasts`, and the share of the even chances' score that they save."""
    errors = forecasts[["chance", "even"]].sub(forecasts["happened"], axis=0) ** 2
    groups = errors.groupby([forecasts["zone"], forecasts["played"]], sort=False)
    table = groups.mean().set_axis(["brier", "brier_of_even_chances"], axis=1)
    table.insert(0, "club_seasons", groups.size())
    table["skill"] = 1 - table["brier"] / table["brier_of_even_chances"]
    return table.reset_index().rename(columns={"played": "season_played"})


def calibration_table(forecasts: pd.DataFrame) -> pd.DataFrame:
    """How often what `zone_forecasts` gave each range of chances came about."""
    ranges = [f"{low:.0%} to {high:.0%}" for low, high in pairwise(_BINS)]
    bins = pd.cut(np.asarray(forecasts["chance"]), _BINS, labels=ranges, include_lowest=True)
    table = forecasts.groupby(bins, observed=True).agg(
        forecasts=("chance", "size"), mean_chance=("chance", "mean"), happened=("happened", "mean")
    )
    return table.rename_axis("chance").reset_index().astype({"chance": str})
