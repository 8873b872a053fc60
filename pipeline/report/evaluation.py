"""The report's account of a backtest's scores."""

from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.evaluation.evaluation import Evaluation
from pitchcast.pipeline.report.comparisons import comparison_section, contribution_section
from pitchcast.pipeline.report.content import Content, RunInfo
from pitchcast.pipeline.report.diagnostics import diagnostics_section
from pitchcast.pipeline.report.importance import explanation_section
from pitchcast.pipeline.report.market import market_section
from pitchcast.pipeline.report.paper import Paper
from pitchcast.pipeline.report.scores import scores_section
from pitchcast.pipeline.stacking.splits import Split


def describe_evaluation(
    info: RunInfo, evaluation: Evaluation, split: Split, stack: Backtest
) -> Content:
    board, paper = evaluation.board, Paper.for_split(split)
    members = [name for name in board.models if name in stack.members]
    sections = [
        scores_section(info, split, stack, board, paper),
        market_section(info, evaluation, stack.information_reached),
        comparison_section(info, board, members),
        diagnostics_section(info, board, members, paper),
        explanation_section(evaluation.importance, stack.ensemble.weights, split),
    ]
    if evaluation.contributions:
        sections.append(contribution_section(evaluation.contributions))
    exports = {"predictions": evaluation.predictions, "metrics": board.metrics()}
    return Content(sections, exports, {"random_models": sorted(board.random)})
