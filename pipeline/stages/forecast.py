"""The `forecast` stage."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.features.team_news_table import PlayerNews
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts, coming_fixtures
from pitchcast.pipeline.forecasting.history import SeasonHistory
from pitchcast.pipeline.forecasting.ratings import joint_ratings
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.team_news import describe_news
from pitchcast.pipeline.matches.hindsight import usable_history
from pitchcast.pipeline.report.content import Content
from pitchcast.pipeline.report.forecast.fixtures import describe_fixtures
from pitchcast.pipeline.report.forecast.index import describe_ranking
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stacking.stack import Stack
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.stages.simulate import strength_model


@described_by(describe_fixtures)
def forecast_fixtures(
    run: Run,
    schedule: Schedule,
    features: StackData,
    stack: Backtest,
    players: PlayerNews | None = None,
    history: SeasonHistory | None = None,
) -> FixtureForecasts:
    """Probabilities, scores and side markets of the coming fixtures, and the teams' ratings."""
    played = features.history
    strengths = history.strengths if history else _strengths(run, stack.stack, played)
    coming = coming_fixtures(schedule, stack.forecasts, strengths, played, run.config, run.today)
    if players is None:
        return coming
    fixtures = features.fixtures.loc[coming.table.index].assign(date=coming.table["date"])
    texts = describe_news(players, fixtures, stack.stack.forecast)
    return replace(coming, table=coming.table.assign(team_news=texts))


def rank_all_teams(
    run: Run, matches: pd.DataFrame, ratings: pd.DataFrame, leagues: Sequence[str]
) -> Content:
    """One ranking in place of several leagues' `ratings`.

    Each league was rated from its own country's matches, and this takes the cups between them too.
    """
    played = usable_history(matches, run.config.information)
    job = partial(
        joint_ratings, strength_model(run), played, ratings, run.today, run.config.plain_adjustments
    )
    return describe_ranking(run.info, run.workers.map([job], "One ranking")[0], leagues)


def _strengths(run: Run, stack: Stack, played: pd.DataFrame) -> DynamicStrength:
    job = partial(_fitted_strengths, stack, strength_model(run), played)
    return run.workers.map([job], "Ratings")[0]


def _fitted_strengths(
    stack: Stack, default: DynamicStrength, played: pd.DataFrame
) -> DynamicStrength:
    return stack.forecaster(DynamicStrength) or default.fit(played)
