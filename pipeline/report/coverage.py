"""The report on how past seasons' odds held up."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.evaluation.intervals import Estimate
from pitchcast.pipeline.forecasting import coverage
from pitchcast.pipeline.report.content import Content, RunInfo, Section, Table


def describe_coverage(info: RunInfo, teams: pd.DataFrame) -> Content:
    forecasts = coverage.zone_forecasts(teams)
    tables = [
        Table(
            "zone_scores",
            "Brier scores of titles and other zones",
            coverage.brier_table(forecasts),
            "Lower is better. Skill is the share saved of the score that equal chances for all "
            "teams get. A zone that rests on play-offs is left out where the data lack them.",
            formats={"skill": ".0%"},
            in_terminal=True,
        ),
        Table(
            "zone_calibration",
            "How often each chance came about",
            coverage.calibration_table(forecasts),
            "All zones and starting points together.",
            formats={"mean_chance": ".1%", "happened": ".1%"},
        ),
    ]
    headline = ""
    if "error" in teams:
        intervals = Table(
            "coverage",
            "How often final points fell inside the simulated intervals",
            coverage.coverage_table(teams),
            "Each test season is simulated from four points in it, on the matches of earlier "
            "days. The mean error is in points. Deductions that were still to come are left out.",
            formats=dict.fromkeys(coverage.LEVELS, ".1%") | {"mean_error": ".1f"},
            in_terminal=True,
            summary_rows=1,
        )
        tables.insert(0, intervals)
        # A season's clubs and starting points move together, so the season is the unit.
        held = Estimate.of(teams["inside_90%"].astype(float).groupby(teams["season"]).mean())
        headline = f"In the average season, the 90% intervals held in {held.mean:.1%} of cases"
        low, high = np.clip([held.low, held.high], 0, 1)
        headline += f" (95% interval {low:.1%} to {high:.1%})." if low >= 0 else "."
    section = Section("Coverage of season odds", tables, order=10, headline=headline)
    return Content([section], exports={"past_seasons": teams})
