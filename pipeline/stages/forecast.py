"""The `forecast` stage."""

from pitchcast.pipeline.features.stage import Features
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts, coming_fixtures
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.report.fixtures import describe_fixtures
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.training.stacking import Stacked


@described_by(describe_fixtures)
def forecast_fixtures(
    run: Run, schedule: Schedule, features: Features, stack: Stacked
) -> FixtureForecasts:
    """Probabilities, scores and side markets of the fixtures still to be played."""
    return coming_fixtures(schedule, stack.forecasts, features.history, run.config.information)
