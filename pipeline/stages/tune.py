"""The `tune` stage."""

from pitchcast.pipeline.report.searches import describe_tuning
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.tuning.search import Tuned
from pitchcast.pipeline.tuning.validation import tune_members


@described_by(describe_tuning)
def tune_base_learners(run: Run, split: Split) -> dict[str, Tuned]:
    """Each base learner with the settings that score best on validation."""
    return tune_members(split, run.lineup.members, run.config.tuning, run.config.seed, run.workers)
