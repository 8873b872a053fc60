"""The `ledger` stage."""

import logging

import pandas as pd

from pitchcast.pipeline.forecasting.config_hash import config_hash
from pitchcast.pipeline.forecasting.ledger import ledger_path, read_ledger, record
from pitchcast.pipeline.forecasting.track_record import TrackRecord, score_entries
from pitchcast.pipeline.report.ledger import describe_ledger
from pitchcast.pipeline.stages.context import Run, described_by

logger = logging.getLogger(__name__)


@described_by(describe_ledger)
def keep_ledger(
    run: Run, matches: pd.DataFrame, forecast: pd.DataFrame | None = None
) -> TrackRecord:
    """Record all the leagues' forecasts, and score the earlier ones.

    A ledger that cannot be written or read costs a warning, and not the run's forecasts.
    """
    path, entries, added, failure = ledger_path(), pd.DataFrame(), None, ""
    try:
        entries = read_ledger(path)
        if forecast is not None and not run.backdated:
            added = record(path, forecast, config_hash(run.config))
    except OSError as error:
        failure = error.strerror or type(error).__name__
        logger.warning(
            "The ledger %s cannot be used: %s. Nothing was recorded in it. Set PITCHCAST_DATA_DIR "
            "to a folder that you can write to.",
            path,
            failure,
        )
    scored = score_entries(entries, matches, run.config.matches.aliases)
    return TrackRecord(len(entries) + (added or 0), added, scored, failure)
