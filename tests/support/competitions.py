"""Schedules and season forecasts without a stack, among teams that are all equally good."""

import numpy as np
import pandas as pd

from pitchcast.models.dynamic import TeamOutlook
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.forecasting.schedule import running_season
from pitchcast.pipeline.forecasting.season import forecast_season
from pitchcast.pipeline.matches.hindsight import as_known_on

EVEN = {"p_home": 0.375, "p_draw": 0.25, "p_away": 0.375}
EVEN |= {"home_expected_goals": 1.3, "away_expected_goals": 1.3}


class EqualStrengths:
    def __init__(self, advantage=0.0):
        self.advantage = advantage

    def team_outlook(self, teams, dates, league, season):
        ones = np.ones(len(teams))
        errors = np.tile(0.01 * np.eye(len(teams)), (len(dates), len(dates)))
        return TeamOutlook(teams, dates, 0 * ones, self.advantage / 2 * ones, 0.13 * ones, errors)


def results(text, league="Cup", season="2020"):
    """Matches on consecutive days of January 2020, written as `A21B`, or `A..B` for a fixture."""
    rows = [
        (home, away, *(np.nan if goals == "." else float(goals) for goals in (scored, conceded)))
        for home, scored, conceded, away in text.split()
    ]
    table = pd.DataFrame(rows, columns=["home_team", "away_team", "home_goals", "away_goals"])
    table = table.astype(
        {"home_team": str, "away_team": str, "home_goals": float, "away_goals": float}
    )
    days = pd.date_range("2020-01-01", periods=len(table))
    return table.assign(league=league, season=season, date=days, neutral=False)


def schedule_of(matches, league="Cup", as_of=None, leagues="E0", **config):
    today = pd.Timestamp(as_of or matches["date"].max() + pd.Timedelta(days=1)).date()
    known = as_known_on(matches, today) if as_of else matches
    settings = Config.model_validate(config | {"league": leagues})
    return running_season(known, league, settings, today=today, backdated=bool(as_of))


def forecast_of(schedule, simulations=2000, advantage=0.0):
    forecasts = pd.DataFrame(EVEN, schedule.season.index)
    return forecast_season(schedule, forecasts, EqualStrengths(advantage), simulations=simulations)
