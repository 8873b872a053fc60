"""The `stack` stage."""

from dataclasses import replace

import pandas as pd

from pitchcast.pipeline.evaluation.backtest import Backtest, backtest
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.report.structure import describe_stack
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.tuning.search import Tuned


@described_by(describe_stack)
def train_stack(
    run: Run,
    matches: pd.DataFrame,
    split: Split,
    tune: dict[str, Tuned] | None = None,
    schedule: Schedule | None = None,
) -> Backtest:
    """The members' and the ensemble's forecasts of validation and test, and the fitted stack."""
    lineup = run.lineup
    if tune:
        lineup = replace(lineup, members={name: each.learner for name, each in tune.items()})
    listed = matches if schedule is None else schedule.matches.drop(schedule.undated)
    return backtest(listed, split, lineup, run.config, run.workers)
