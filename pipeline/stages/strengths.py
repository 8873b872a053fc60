"""The `strengths` stage."""

import logging

import pandas as pd

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.report.studies.strengths import describe_strengths, wrong_sum
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.studies.strengths import StrengthsStudy, fit_results, fit_totals
from pitchcast.pipeline.studies.totals import read_totals, totals_from_settings

logger = logging.getLogger(__name__)


@described_by(describe_strengths)
def study_strengths(run: Run, matches: pd.DataFrame | None = None) -> StrengthsStudy:
    settings = run.config.strengths
    if settings.totals_file:
        study = fit_totals(read_totals(settings.totals_file), settings)
    elif settings.totals:
        study = fit_totals(totals_from_settings(settings.totals), settings)
    elif matches is not None:
        study = fit_results(matches, run.league, settings)
    else:
        raise SettingError(
            "stages", "strengths needs the matches stage before it, or strengths.totals_file."
        )
    for warning in filter(None, map(wrong_sum, study.seasons)):
        logger.warning(warning)
    return study
