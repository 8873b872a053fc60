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
from pitchcast.pipeline.matches.competitions.layout import SeasonLayout
from pitchcast.pipeline.matches.competitions.progress import Progress
from pitchcast.pipeline.matches.competitions.rules import rules_of

LEVELS = {"inside_50%": 0.5, "inside_80%": 0.8, "inside_90%": 0.9}
SHARES_PLAYED = (0, 0.25, 0.5, 0.75)
_BINS = [0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1]


def replay_seasons(
    hindcaster: Hindcaster,
    seasons: Sequence[pd.DataFrame],
    shares: Sequence[float] = SHARES_PLAYED,
    simulations: int = 4000,
) -> pd.DataFrame:
    """Forecast a competition's finished `seasons` from the mornings when `shares` had been played.

    The result has a row for each season, share and team. A season that was cut short, or whose
    format is unknown, has none. The columns are:

    - `season`, `played`, `team`, and `is_newcomer` for a team that was not there the season before;
    - for a table, the `error` of expected points, and whether each interval of `LEVELS` held;
    - for each zone and round that the matches decide, columns such as `p_title` and `is_title`.
    """
    mornings: dict[pd.Timestamp, tuple[pd.DataFrame, float, Progress]] = {}
    for season in seasons:
        days = {season["date"].iloc[int(share * len(season))]: share for share in reversed(shares)}
        if ending := _real_ending(hindcaster, season, max(days)):
            mornings |= {day: (season, share, ending) for day, share in days.items()}
    replays = []
    asked = [(day, season) for day, (season, _, _) in mornings.items()]
    for day, schedule, forecast in hindcaster.through(asked, simulations):
        season, share, ending = mornings[day]
        replays.append(_scored(forecast, schedule, season, ending).assign(played=f"{share:.0%}"))
    return pd.concat(replays, ignore_index=True) if replays else pd.DataFrame()


def _real_ending(
    hindcaster: Hindcaster, season: pd.DataFrame, day: pd.Timestamp
) -> Progress | None:
    """The whole `season` with all its deductions, unless a table was left unfinished."""
    config, schedule = hindcaster.config, hindcaster.schedule(season, day)
    if not schedule or not (layout := schedule.layout):
        return None
    rules = rules_of(schedule.league, schedule.label, date.max, config.competitions)
    suppositions = Suppositions(layout.teams, schedule.label, config.matches.aliases)
    ending = _ending(layout, season, suppositions.deductions(rules, SeasonSettings()))
    return None if any(each.stage not in ending.rounds for each in ending.missing) else ending


def _scored(
    forecast: SeasonForecast, schedule: Schedule, season: pd.DataFrame, ending: Progress
) -> pd.DataFrame:
    own = schedule.matches[schedule.matches["league"] == schedule.league]
    previous = own.loc[own["season"] < schedule.label, "season"].max()
    teams = pd.DataFrame({"season": schedule.label, "team": forecast.odds.clubs})
    teams["is_newcomer"] = ~teams["team"].isin(own.loc[own["season"] == previous, "home_team"])
    if forecast.table is not None and schedule.layout:
        # Deductions that were still to come are no error of the forecast.
        final = _ending(schedule.layout, season, schedule.deductions).places.points[:, 0]
        teams["error"] = forecast.odds.expected_points - final
        for column, level in LEVELS.items():
            low, high = forecast.odds.points_interval(level).T
            teams[column] = (low <= final) & (final <= high)
    for zone, (may, will) in ending.bounds().items():
        if (may == will).all() and not will.all() and zone in forecast.odds.zones:
            teams[f"p_{slug(zone)}"], teams[f"is_{slug(zone)}"] = forecast.odds.zones[zone], will
    return teams


def _ending(layout: SeasonLayout, season: pd.DataFrame, deductions: pd.DataFrame) -> Progress:
    season = season[season[["home_team", "away_team"]].isin(layout.teams).all(axis=1)]
    return Progress(layout, season, points_taken(deductions, layout))


def coverage_table(teams: pd.DataFrame) -> pd.DataFrame:
    """How often each interval of `replay_seasons` held, overall and by starting point."""
    teams = teams.dropna(subset="error")
    return pd.DataFrame(
        {"season_played": label, "club_seasons": len(part)}
        | part[list(LEVELS)].astype(float).mean().to_dict()
        | {"mean_error": part["error"].abs().mean()}
        for label, part in [("all", teams), *teams.groupby("played")]
    )


def zone_forecasts(teams: pd.DataFrame) -> pd.DataFrame:
    """From `replay_seasons`, a row for each team and `zone`: its `chance`, and if it `happened`.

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
