"""The `coverage` stage."""

from functools import partial

import pandas as pd

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.forecasting.coverage import SHARES_PLAYED, replay_season
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.report.coverage import describe_coverage
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.stages.simulate import strength_model


@described_by(describe_coverage)
def check_coverage(
    run: Run, matches: pd.DataFrame, features: StackData, split: Split
) -> pd.DataFrame:
    """Each finished test season, simulated from several points in it: a row for each club."""
    own = matches[matches["league"] == run.league]
    seasons = [own[own["season"] == name] for name in split.seasons("test")]
    model = strength_model(run)
    jobs = [
        partial(replay_season, model, features.history, season, share, config=run.config)
        for season in seasons
        if is_played(season).all()
        for share in SHARES_PLAYED
    ]
    replays = run.workers.map(jobs, "Past seasons")
    if all(replay.empty for replay in replays):
        raise SettingError(
            "split.test", "it holds no finished season of a known format. Choose other seasons."
        )
    return pd.concat(replays, ignore_index=True)
