"""The `forecast` stage."""

from dataclasses import replace

from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.features.team_news_table import PlayerNews
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts, coming_fixtures
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.team_news import describe_news
from pitchcast.pipeline.report.fixtures import describe_fixtures
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stages.context import Run, described_by


@described_by(describe_fixtures)
def forecast_fixtures(
    run: Run,
    schedule: Schedule,
    features: StackData,
    stack: Backtest,
    players: PlayerNews | None = None,
) -> FixtureForecasts:
    """Probabilities, scores and side markets of the fixtures still to be played."""
    coming = coming_fixtures(schedule, stack.forecasts, features.history, run.config.information)
    if players is None:
        return coming
    fixtures = features.fixtures.loc[coming.table.index].assign(date=coming.table["date"])
    texts = describe_news(players, fixtures, stack.stack.forecast)
    return replace(coming, table=coming.table.assign(team_news=texts))
