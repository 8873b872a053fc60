"""Forecasts of the fixtures still to be played."""

from dataclasses import dataclass

import pandas as pd

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.forecasting.markets import member_views, priced
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.matches.hindsight import as_fixtures, information_reached
from pitchcast.pipeline.matches.schema import is_played


@dataclass(frozen=True)
class FixtureForecasts:
    """The coming fixtures' forecasts. Both frames are indexed like the schedule's matches."""

    table: pd.DataFrame
    """`forecast.csv`, in order of date. Pairings that no list holds come last, with no date."""
    members: pd.DataFrame
    """Each member's probabilities, a row for each fixture and member."""
    last_result: pd.Timestamp
    information: str
    """The highest level of information that the data held."""


def coming_fixtures(
    schedule: Schedule, forecasts: pd.DataFrame, history: pd.DataFrame, information: str
) -> FixtureForecasts:
    """Price the schedule's unplayed rows from a stack's `forecasts`, made from `history`."""
    coming = schedule.season[~is_played(schedule.season)]
    if not coming.index.isin(forecasts.index).all():
        raise SettingError(
            "split.test",
            "some coming fixtures are outside the test rows. Remove split.test so that it is the "
            "latest season, and set features.restart_each_season=false.",
        )
    forecasts = forecasts.loc[coming.index]
    forecasts["date"] = forecasts["date"].mask(coming.index.isin(schedule.undated))
    forecasts = forecasts.sort_values(["date", "home_team"], kind="stable")
    # A tournament's teams have played elsewhere since its last edition.
    is_league = not (schedule.layout and schedule.layout.is_tournament)
    own = history[history["league"] == schedule.league]
    played = own if is_league and len(own) else history
    return FixtureForecasts(
        priced(forecasts, played),
        member_views(forecasts),
        played["date"].max(),
        information_reached(history, as_fixtures(coming, information)),
    )
