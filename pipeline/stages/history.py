"""The `history` stage."""

from functools import partial

from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.forecasting.hindcast import Hindcaster
from pitchcast.pipeline.forecasting.history import SeasonHistory, season_history
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.report.forecast.history import describe_history
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.stages.simulate import strength_model


@described_by(describe_history)
def replay_mornings(
    run: Run, schedule: Schedule, features: StackData, stack: Backtest
) -> SeasonHistory:
    """The season's odds and the teams' ratings, as they stood on earlier mornings."""
    hindcaster = Hindcaster(
        strength_model(run), features.history, run.config, stack.stack, is_running_season=True
    )
    job = partial(season_history, hindcaster, schedule, run.today)
    return run.workers.map([job], "Earlier forecasts")[0]
