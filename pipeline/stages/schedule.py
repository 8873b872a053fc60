"""The `schedule` stage."""

import logging

import pandas as pd

from pitchcast.pipeline.forecasting.schedule import Schedule, running_season
from pitchcast.pipeline.stages.context import Run

logger = logging.getLogger(__name__)


def complete_schedule(run: Run, matches: pd.DataFrame) -> Schedule:
    """The running season's listed fixtures, and the pairings that no list holds."""
    schedule = running_season(
        matches, run.league, run.config, today=run.today, backdated=run.backdated
    )
    for note in schedule.notes:
        logger.warning("%s", note)
    return schedule
