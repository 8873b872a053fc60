"""The `evaluate` stage."""

import pandas as pd

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.evaluation.backtest import Backtest, random_models
from pitchcast.pipeline.evaluation.evaluation import Evaluation
from pitchcast.pipeline.evaluation.importance import permutation_importance
from pitchcast.pipeline.evaluation.yardsticks import yardstick_predictions
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.report.evaluation import describe_evaluation
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stages.context import Run, described_by


@described_by(describe_evaluation)
def evaluate(
    run: Run, matches: pd.DataFrame, split: Split, stack: Backtest, schedule: Schedule | None = None
) -> Evaluation:
    """Every model's scores, beside the market's and any other forecasts."""
    config, matches = run.config, matches if schedule is None else schedule.matches
    if not (split.among("test") & split.played).any():
        raise SettingError(
            "split.test", "none of its matches has a result yet. Choose earlier seasons."
        )
    return Evaluation.of(
        stack,
        yardstick_predictions(matches, split, config, run.cache),
        matches,
        split.rows["period"],
        random=random_models(split, stack, config.seed, run.workers),
        betting_edge=config.evaluate.betting_edge,
        importance=permutation_importance(split, stack, config.seed, run.workers)
        if config.evaluate.importance
        else None,
    )
