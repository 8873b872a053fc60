"""The report on how odds and ratings have moved."""

import pandas as pd

from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts
from pitchcast.pipeline.forecasting.history import SeasonHistory
from pitchcast.pipeline.forecasting.season import SeasonForecast
from pitchcast.pipeline.report.content import Content, Panel, RunInfo, Section
from pitchcast.pipeline.report.forecast.charts import odds_charts, rating_trends

_CHARTED_FIRST = ("p_title", "p_promotion", "p_relegation")
_MOST_CHARTS = 3
_LONG_BREAK = pd.Timedelta(days=60)


def describe_history(
    info: RunInfo,
    history: SeasonHistory,
    forecast: FixtureForecasts | None = None,
    simulate: SeasonForecast | None = None,
) -> Content:
    sections, exports, today = [], {}, pd.Timestamp(info.today)
    if simulate and history.odds:
        by_day = {day: each.chances for day, each in history.odds.items()}
        if simulate.opening:
            by_day[min(by_day)] = simulate.opening.chances
        # Nothing moves after the last match, and a long flat line would squeeze the rest.
        end = history.end if simulate.is_over or today - history.end > _LONG_BREAK else today
        odds = pd.concat(by_day | {end: simulate.chances}, names=["date"])
        sections.append(Section("How the odds have moved", [_odds_panel(odds, simulate)], order=12))
        exports["season_history"] = odds.round(6).reset_index()
    if forecast and len(forecast.ratings):
        by_day = history.ratings | {today: forecast.ratings}
        ratings = pd.concat(by_day, names=["date"]).reset_index("date").reset_index(drop=True)
        exports["rating_history"] = ratings.drop(columns="league")
        if ratings["date"].nunique() > 1:
            sections.append(Section("Ratings", [_ratings_panel(ratings, forecast)], order=13))
    return Content(sections, exports)


def _odds_panel(odds: pd.DataFrame, now: SeasonForecast) -> Panel:
    labels = now.zones if now.tournament is None else {"p_title": now.zones["p_title"]} | now.rounds
    chosen = sorted(labels, key=lambda column: column not in _CHARTED_FIRST)[:_MOST_CHARTS]
    if now.tournament is not None:
        chosen = ["p_title", *[column for column in now.rounds if column == "p_final"]]
    charts = odds_charts({labels[c]: odds[c].unstack() for c in labels if c in chosen})
    note = (
        "Each point is the forecast as it would have stood that morning, from the results known by "
        "then. Grey lines are other teams."
    )
    return Panel("forecast/odds_charts.html", charts, note=note)


def _ratings_panel(ratings: pd.DataFrame, forecast: FixtureForecasts) -> Panel:
    note = (
        "The goals by which each team would beat the average one here (the dotted line), on "
        "neutral ground. The band and the ± give a 90% interval. All charts have the same scale."
    )
    if forecast.ratings["group"].nunique() > 1:
        note += " Not all of these teams are linked by matches, so not all ratings can be compared."
    return Panel(
        "forecast/trends.html", rating_trends(ratings, forecast.ratings["team"]), note=note
    )
