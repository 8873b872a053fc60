"""Season odds and ratings on earlier mornings, each from what was known by then."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.forecasting.hindcast import Hindcaster
from pitchcast.pipeline.forecasting.ratings import team_ratings
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import SeasonForecast
from pitchcast.pipeline.matches.clubs import clubs_in
from pitchcast.pipeline.matches.schema import is_played

_DAY, _WEEK, _YEAR = (pd.Timedelta(days=days) for days in (1, 7, 365))
_SHORT = 6 * _WEEK
_FEWER_SIMULATIONS = 2500
"""For a chart, where a standard error of one percentage point does not show."""
_DAYS_BETWEEN_RATINGS = 60
_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class SeasonHistory:
    """Earlier mornings' forecasts. Today's is the `simulate` stage's."""

    odds: dict[pd.Timestamp, SeasonForecast]
    """By morning, from the season's first."""
    ratings: dict[pd.Timestamp, pd.DataFrame]
    """By morning, over the season and at least the last year."""
    last_week: pd.Timestamp | None
    """The morning to compare with: a week before `end`."""
    end: pd.Timestamp
    """Today or, in a break, the morning on which it began."""
    strengths: DynamicStrength
    """Fitted up to today."""


def season_history(hindcaster: Hindcaster, schedule: Schedule, today: date) -> SeasonHistory:
    """Forecast the schedule's season again and again, as `--as-of` would have on each morning."""
    history, now = hindcaster.history, pd.Timestamp(today)
    season = schedule.matches.loc[schedule.season.index.difference(schedule.undated)]
    teams = schedule.layout.teams if schedule.layout else clubs_in(schedule.season)
    results = season.loc[is_played(season), "date"]
    # In a break, the last week with any news is the one before it.
    end = results.max() + _DAY if now - results.max() > _WEEK else now
    mornings, last_week = _mornings(results, end, hindcaster.config.season.history_steps)
    before_season = pd.date_range(
        now - _YEAR, min(mornings, default=now) - _WEEK, freq=f"{_DAYS_BETWEEN_RATINGS}D"
    )
    days = [day for day in [*before_season, *mornings] if day > history["date"].min()]

    scheduler = replace(hindcaster, history=_enough_for_a_schedule(history, schedule))
    odds, ratings, most = {}, {}, hindcaster.config.season.simulations
    models = hindcaster.models_on([*days, max(now, history["date"].max() + _DAY)])
    for day, (stack, strengths) in zip(days, models, strict=False):
        ratings[day] = team_ratings(strengths, teams, day, hindcaster.adjustments_on(day))
        if day in mornings and (known := scheduler.schedule(season, day)):
            simulations = most if day == last_week else min(most, _FEWER_SIMULATIONS)
            # A stack may have had too short a past to forecast from. That morning has no odds.
            with suppress(InputError):
                odds[day] = hindcaster.forecast(known, day, stack, strengths, simulations)
    _, strengths = next(models)
    return SeasonHistory(odds, ratings, last_week if last_week in odds else None, end, strengths)


def changes(now: SeasonForecast, before: SeasonForecast) -> pd.DataFrame:
    """Each chance less the earlier one, or 0 where the luck of the simulations could explain it."""
    earlier = before.chances.reindex_like(now.chances)
    variance = now.chances * (1 - now.chances) / now.simulations
    variance += earlier * (1 - earlier) / before.simulations
    change = now.chances - earlier
    return change.where(change.abs() > _STANDARD_ERRORS * np.sqrt(variance), 0)


def _enough_for_a_schedule(history: pd.DataFrame, schedule: Schedule) -> pd.DataFrame:
    """The competition's last season, and each team's first match. The rest only takes time."""
    is_earlier = (history["league"] == schedule.league) & (history["season"] < schedule.label)
    is_last = is_earlier & (history["season"] == history.loc[is_earlier, "season"].max())
    is_first = ~history["home_team"].duplicated() | ~history["away_team"].duplicated()
    return history[is_last | is_first]


def _mornings(
    results: pd.Series, end: pd.Timestamp, steps: int
) -> tuple[list[pd.Timestamp], pd.Timestamp | None]:
    """The mornings to forecast from, given the days of the season's `results`, and last week's."""
    if results.empty or results.min() >= end:
        return [], None
    first = results.min()
    last_week = max(end - _WEEK, first)
    # Whole weeks end after whole rounds. A short competition goes by the day.
    unit = _WEEK if end - first > _SHORT else _DAY
    counts = np.linspace((end - first) / unit, 0, steps, endpoint=False)[1:].round()
    grid = [end - count * unit for count in counts if count]
    # Mornings with no result between them would say the same.
    by_results = {(results < day).sum(): day for day in [*grid, first, last_week] if day >= first}
    return sorted(by_results.values()), last_week
