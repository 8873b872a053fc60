"""Forecasts of the fixtures still to be played."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES, likeliest, result_labels
from pitchcast.models.scores import match_scores
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.forecasting.markets import drivers, member_views, priced
from pitchcast.pipeline.forecasting.ratings import team_ratings, with_adjustments
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import with_likely_dates
from pitchcast.pipeline.matches.clubs import clubs_in
from pitchcast.pipeline.matches.hindsight import as_fixtures, information_reached
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, GOALS, ODDS, SIDES, is_played
from pitchcast.pipeline.stacking.score_grids import Adjustments, adjusted_by, margin_changes


@dataclass(frozen=True)
class FixtureForecasts:
    """The coming fixtures' forecasts. Frames of matches are indexed like the schedule's."""

    table: pd.DataFrame
    """`forecast.csv`, in order of date. Pairings that no list holds come last, with no date."""
    members: pd.DataFrame
    """Each member's probabilities, a row for each fixture and member."""
    drivers: pd.DataFrame
    """The goals by which each cause favours the home side."""
    record: pd.DataFrame
    """The season's played matches as they were forecast: the probabilities, `label`, `accuracy`,
    `rps`, and the closing odds' `market_rps`."""
    strengths: DynamicStrength
    """Fitted up to today, with the config's adjustments."""
    ratings: pd.DataFrame
    """`ratings.csv`."""
    last_result: pd.Timestamp
    information: str
    """The highest level of information that the data held."""


def coming_fixtures(
    schedule: Schedule,
    forecasts: pd.DataFrame,
    strengths: DynamicStrength,
    history: pd.DataFrame,
    config: Config,
    today: date,
) -> FixtureForecasts:
    """Price the schedule's unplayed rows from a stack's `forecasts`, made from `history`."""
    coming = schedule.season[~is_played(schedule.season)]
    if not coming.index.isin(forecasts.index).all():
        raise SettingError(
            "split.test",
            "some coming fixtures are outside the test rows. Remove split.test so that it is the "
            "latest season, and set features.restart_each_season=false.",
        )
    adjustments = config.plain_adjustments
    table = forecast_table(schedule, forecasts.loc[coming.index], adjustments)
    table = table.join(coming.reindex(columns=ODDS))
    adjusted = _adjusted(schedule, forecasts.loc[table.index], adjustments)

    teams = schedule.layout.teams if schedule.layout else clubs_in(schedule.season)
    day = max(pd.Timestamp(today), history["date"].max())
    ratings = team_ratings(strengths, teams, day, adjustments)
    if not _is_tournament(schedule):
        # A promoted club's latest match may still be in its old division.
        ratings["league"] = schedule.league
    return FixtureForecasts(
        table,
        member_views(adjusted.assign(date=table["date"])),
        drivers(adjusted, table),
        _record(schedule.season, forecasts),
        with_adjustments(strengths, adjustments),
        ratings,
        _played(schedule)["date"].max(),
        information_reached(history, as_fixtures(coming, config.information)),
    )


def forecast_table(
    schedule: Schedule, forecasts: pd.DataFrame, adjustments: Adjustments
) -> pd.DataFrame:
    """The `forecasts` of the schedule's fixtures, adjusted, priced and in order of date."""
    forecasts = _adjusted(schedule, forecasts, adjustments)
    forecasts["date"] = forecasts["date"].mask(forecasts.index.isin(schedule.undated))
    return priced(forecasts.sort_values(["date", "home_team"], kind="stable"), _played(schedule))


def _adjusted(
    schedule: Schedule, forecasts: pd.DataFrame, adjustments: Adjustments
) -> pd.DataFrame:
    """With `adjustment`. An undated pairing gets its mean over the days on which it may fall."""
    changes = margin_changes(adjustments, forecasts)
    if adjustments and (is_undated := forecasts.index.isin(schedule.undated)).any():
        days = with_likely_dates(schedule).loc[schedule.undated, ["date"]]
        home, away = (
            adjusted_by(adjustments, forecasts.loc[is_undated, f"{side}_team"], days).mean(axis=0)
            for side in SIDES
        )
        changes[is_undated] = home - away
    return forecasts.assign(adjustment=changes)


def _is_tournament(schedule: Schedule) -> bool:
    return bool(schedule.layout and schedule.layout.is_tournament)


def _played(schedule: Schedule) -> pd.DataFrame:
    """The league's results or, since a tournament's teams have played elsewhere, everyone's."""
    played = schedule.matches[is_played(schedule.matches)]
    own = played[played["league"] == schedule.league]
    return played if _is_tournament(schedule) or own.empty else own


def _record(season: pd.DataFrame, forecasts: pd.DataFrame) -> pd.DataFrame:
    played = season[is_played(season)].reindex(columns=[*GOALS, *CLOSING_ODDS])
    played = played.join(forecasts[PROBABILITIES]).dropna(subset=PROBABILITIES)
    labels = result_labels(*played[GOALS].to_numpy().T).astype(int)
    ours, market = played[PROBABILITIES].to_numpy(), implied_probabilities(played[CLOSING_ODDS])
    scores = match_scores(ours, likeliest(ours), labels)
    return played[PROBABILITIES].assign(
        label=labels,
        accuracy=scores["accuracy"],
        rps=scores["rps"],
        market_rps=match_scores(market, likeliest(market), labels)["rps"],
    )
