"""The `simulate` stage."""

import logging
from dataclasses import replace
from functools import partial

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts
from pitchcast.pipeline.forecasting.hindcast import Hindcaster
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import SeasonForecast, forecast_season
from pitchcast.pipeline.report.forecast.season import describe_season
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stages.context import Run, described_by

logger = logging.getLogger(__name__)


@described_by(describe_season)
def simulate_season(
    run: Run, schedule: Schedule, features: StackData, stack: Backtest, forecast: FixtureForecasts
) -> SeasonForecast | None:
    """How the season may end, or None where the rest of it is unknown."""
    if schedule.doubt:
        logger.warning("%s is not simulated: %s", schedule.league, schedule.doubt)
        return None
    job = partial(
        forecast_season,
        schedule,
        forecast.table,
        forecast.strengths,
        simulations=run.config.season.simulations,
        seed=run.config.seed,
    )
    (odds,) = run.workers.map([job], "Simulating the season")
    if not (odds.is_over and odds.tournament is not None and schedule.supposed.empty):
        return odds
    hindcaster = Hindcaster(strength_model(run), features.history, run.config, stack.stack)
    season = schedule.matches.loc[schedule.season.index]
    jobs = [partial(Hindcaster.opening, hindcaster, season, odds.simulations)]
    return replace(odds, opening=run.workers.map(jobs, "The odds on the opening day")[0])


def strength_model(run: Run) -> DynamicStrength:
    """The stack's dynamic member, or the default one, unfitted."""
    members = (each.with_params({}).member().estimator for each in run.lineup.members.values())
    return next((each for each in members if isinstance(each, DynamicStrength)), DynamicStrength())
