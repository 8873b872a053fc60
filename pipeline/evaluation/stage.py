"""The evaluate stage."""

import pandas as pd

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.evaluation.accuracy import scores_section
from pitchcast.pipeline.evaluation.comparisons import comparison_section, contribution_section
from pitchcast.pipeline.evaluation.diagnostics import diagnostics_section
from pitchcast.pipeline.evaluation.market import market_section
from pitchcast.pipeline.evaluation.scoreboard import Scoreboard
from pitchcast.pipeline.evaluation.yardsticks import yardstick_predictions
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.report.paper import Paper
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.splits import Split
from pitchcast.pipeline.training.stacking import Stacked


def evaluate(
    run: Run, matches: pd.DataFrame, split: Split, stack: Stacked, schedule: Schedule | None = None
) -> None:
    matches = matches if schedule is None else schedule.matches
    if not (split.among("test") & split.played).any():
        raise SettingError(
            "split.test", "none of its matches has a result yet. Choose earlier seasons."
        )
    predictions = pd.concat([stack.predictions, *yardstick_predictions(run, matches, split)])
    board, paper = Scoreboard.of(predictions), Paper.for_run(run, split)
    run.exports["predictions"] = predictions
    run.exports["metrics"] = board.metrics()
    run.sections += [
        scores_section(run, split, board, paper),
        market_section(run, matches, board),
        comparison_section(run, board),
        diagnostics_section(run, board, paper),
    ]
    if len(stack.ablations):
        run.sections.append(contribution_section(board, Scoreboard.of(stack.ablations)))
