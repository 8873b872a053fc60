"""The `split` stage."""

from pitchcast.pipeline.evaluation.scored_split import scored_split
from pitchcast.pipeline.report.preparation import describe_split
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stages.context import described_by


@described_by(describe_split)
def split_by_season(features: StackData) -> Split:
    """The rows for training, validation and test."""
    return scored_split(features)
