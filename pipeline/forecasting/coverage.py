"""Past seasons forecast from part-way, and scored on how they ended."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.forecasting import SeasonSettings
from pitchcast.pipeline.forecasting.hindcast import Hindcaster
from pitchcast.pipeline.forecasting.schedule import Schedule, points_taken
from pitchcast.pipeline.forecasting.season import SeasonForecast, slug
from pitchcast.pipeline.forecasting.suppositions import Suppositions
from pitchcast.pipeline.matches.competitions.layout import Layout
from pitchcast.pipeline.matches.competitions.progress import Progress
from pitchcast.pipeline.matches.competitions.rules import rules_of

LEVELS = {"inside_50%": 0.5, "inside_80%": 0.8, "inside_90%": 0.9}
SHARES_PLAYED = (0, 0.25, 0.5, 0.75)
_BINS = [0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1]


def replay_season(
    hindcaster: Hindcaster,
    season: pd.DataFrame,
    shares: Sequence[float] = SHARES_PLAYED,
    simulations: int = 4000,
) -> pd.DataFrame:
    """Forecast a finished `season` from the mornings by which `shares` of it had been played.

    The result has a row for each team and share, and none if the season was cut short or its
    format is unknown. Its columns are:

    - `season`, `played`, `team`, and `is_newcomer` for a team that was not there the season before;
    - for a table, the `error` of expected points, and whether each interval of `LEVELS` held;
    - for each zone and round that the matches decide, columns such as `p_title` and `is_title`.
    """
    config = hindcaster.config
    days = {season["date"].iloc[int(share * len(season))]: share for share in reversed(shares)}
    latest = hindcaster.schedule(season, max(days))
    if not latest or not (layout := latest.layout):
        return pd.DataFrame()
    rules = rules_of(latest.league, latest.label, date.max, config.competitions)
    suppositions = Suppositions(layout.teams, latest.label, config.matches.aliases)
    ending = _ending(layout, season, suppositions.deductions(rules, SeasonSettings()))
    if any(pairing.stage not in ending.rounds for pairing in ending.missing):
        return pd.DataFrame()
    replays = [
        _scored(forecast, schedule, ending, _ending(layout, season, schedule.deductions)).assign(
            played=f"{days[day]:.0%}"
        )
        for day, schedule, forecast in hindcaster.through(season, days, simulations)
    ]
    return pd.concat(replays, ignore_index=True)


def _scored(
    forecast: SeasonForecast, schedule: Schedule, ending: Progress, as_foreseen: Progress
) -> pd.DataFrame:
    """`as_foreseen` lacks the deductions that were still to come, which no forecast could know."""
    own = schedule.matches[schedule.matches["league"] == schedule.league]
    previous = own.loc[own["season"] < schedule.label, "season"].max()
    teams = pd.DataFrame({"season": schedule.label, "team": forecast.odds.clubs})
    teams["is_newcomer"] = ~teams["team"].isin(own.loc[own["season"] == previous, "home_team"])
    if forecast.table is not None:
        final = as_foreseen.places.points[:, 0]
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
