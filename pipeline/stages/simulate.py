"""The `simulate` stage."""

import logging
from functools import partial

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import SeasonForecast, fit_and_forecast
from pitchcast.pipeline.report.season import describe_season
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stages.context import Run, described_by

logger = logging.getLogger(__name__)


@described_by(describe_season)
def simulate_season(
    run: Run, schedule: Schedule, features: StackData, forecast: FixtureForecasts
) -> SeasonForecast | None:
    """How the season may end, or None where the rest of it is unknown."""
    if schedule.doubt:
        logger.warning("%s is not simulated: %s", run.league, schedule.doubt)
        return None
    job = partial(
        fit_and_forecast,
        strength_model(run),
        features.history,
        schedule,
        forecast.table,
        simulations=run.config.season.simulations,
        seed=run.config.seed,
    )
    return run.workers.map([job], "Simulating the season")[0]


def strength_model(run: Run) -> DynamicStrength:
    """The stack's dynamic member, or the default one, unfitted."""
    members = (each.with_params({}).member().estimator for each in run.lineup.members.values())
    return next((each for each in members if isinstance(each, DynamicStrength)), DynamicStrength())
