"""The `forecast` stage."""

from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts, coming_fixtures
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.report.fixtures import describe_fixtures
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stages.context import Run, described_by


@described_by(describe_fixtures)
def forecast_fixtures(
    run: Run, schedule: Schedule, features: StackData, stack: Backtest
) -> FixtureForecasts:
    """Probabilities, scores and side markets of the fixtures still to be played."""
    return coming_fixtures(schedule, stack.forecasts, features.history, run.config.information)
