"""The `goals` stage."""

import pandas as pd

from pitchcast.pipeline.report.studies.goals import describe_goals
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.studies.goals import GoalsStudy, fit_goals


@described_by(describe_goals)
def study_goals(run: Run, matches: pd.DataFrame) -> GoalsStudy:
    return fit_goals(matches, run.league, run.config.goals, run.config.matches.aliases)
