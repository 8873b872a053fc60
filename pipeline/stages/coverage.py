"""The `coverage` stage."""

from functools import partial

import pandas as pd

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.forecasting.coverage import replay_seasons
from pitchcast.pipeline.forecasting.hindcast import Hindcaster
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.report.coverage import describe_coverage
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.stages.simulate import strength_model


@described_by(describe_coverage)
def check_coverage(
    run: Run,
    matches: pd.DataFrame,
    features: StackData,
    split: Split,
    stack: Backtest | None = None,
) -> pd.DataFrame:
    """Each finished test season, forecast from several points in it: a row for each team.

    Without a `stack` stage, the dynamic model forecasts the fixtures.
    """
    own = matches[matches["league"] == run.league]
    seasons = [own[own["season"] == name] for name in split.seasons("test")]
    ensemble = stack.stack if stack else None
    hindcaster = Hindcaster(strength_model(run), features.history, run.config, ensemble)
    finished = [season for season in seasons if is_played(season).all()]
    (teams,) = run.workers.map([partial(replay_seasons, hindcaster, finished)], "Past seasons")
    if teams.empty:
        raise SettingError(
            "split.test", "it holds no finished season of a known format. Choose other seasons."
        )
    return teams
