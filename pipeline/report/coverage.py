"""The report on how past seasons' odds held up."""

import pandas as pd

from pitchcast.pipeline.evaluation.scores import Estimate
from pitchcast.pipeline.forecasting.coverage import LEVELS, coverage_table
from pitchcast.pipeline.report.content import Content, RunInfo, Section, Table


def describe_coverage(info: RunInfo, clubs: pd.DataFrame) -> Content:
    table = Table(
        "coverage",
        "How often final points fell inside the simulated intervals",
        coverage_table(clubs),
        "Each test season is simulated from four points in it, by the dynamic model on the "
        "matches of earlier days. The mean error is in points. Deductions and play-off clubs are "
        "left out.",
        formats=dict.fromkeys(LEVELS, ".1%") | {"mean_error": ".1f"},
        in_terminal=True,
        summary_rows=1,
    )
    # A season's clubs and starting points move together, so the season is the unit.
    widest = Estimate.of(clubs.groupby("season")["inside_90%"].mean())
    headline = f"In the average season, the 90% intervals held in {widest.text('.1%')} of cases."
    return Content([Section("Coverage of season odds", [table], order=10, headline=headline)])
