"""The report's account of a club's goal distribution."""

from functools import partial

import pandas as pd

from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.studies.figures import draw_dispersion, draw_histograms
from pitchcast.pipeline.studies.goals import FEWEST_MATCHES, SIGNIFICANCE, GoalsStudy


def describe_goals(info: RunInfo, study: GoalsStudy) -> Content:
    return Content([_club_section(study), _league_section(study.league, study.seasons)])


def _club_section(study: GoalsStudy) -> Section:
    scored = study.summary.set_index("goals").loc["for"]
    poisson = study.league.set_index("team").loc[study.club, "poisson"]
    headline = (
        f"{study.club} scored {scored['mean']:.2f} goals a match in {study.seasons} (95% interval "
        f"{scored['rate_low']:.2f} to {scored['rate_high']:.2f}, {scored['matches']} matches). "
        f"Verdict on a Poisson: {poisson}."
    )
    items: list[Table | Figure] = [
        Figure(
            "goal_histograms",
            "Goals in each match, with fitted frequencies",
            partial(draw_histograms, study.frequencies),
            "Where there are no spare zeros, the two curves are the same.",
        ),
        Table(
            "goal_summary",
            "Summary",
            study.summary,
            "The variance is the sample variance. Low and high bound the Poisson rate, at 95%.",
            dict.fromkeys(["lower_quartile", "median", "upper_quartile"], "g"),
        ),
        Table(
            "goal_fits",
            "Poisson and zero-inflated fits",
            study.fits,
            "w is the share of extra zeros. A second parameter never fits worse at its best, so "
            "compare the AIC, where lower is better.",
            {"negative_log_likelihood": ".6f", "aic": ".2f"},
            in_terminal=True,
        ),
        Table(
            "goal_tests",
            "Tests of the Poisson",
            study.tests,
            "A small p-value speaks against the Poisson. The likelihood-ratio test of zero "
            "inflation allows for w = 0 being a boundary. A blank means too few matches or goals.",
        ),
        Table("goal_frequencies", "Matches by number of goals", study.frequencies, page_rows=0),
    ]
    return Section(f"Goals of {study.club}, {study.seasons}", items, order=10, headline=headline)


def _league_section(league: pd.DataFrame, seasons: str) -> Section:
    results = league["poisson"].value_counts()
    fitted, tested = results.get("fits", 0), results.get("fits", 0) + results.get("rejected", 0)
    items: list[Table | Figure] = [
        Table(
            "goal_league",
            "Goals scored by each club",
            league,
            f"A Poisson is rejected when a p-value is below {SIGNIFICANCE:.4f}: 5% shared "
            "among three tests. Up to one club in twenty is rejected by chance, and one season is "
            "too short to show a small departure.",
        ),
        Figure(
            "goal_dispersion",
            "Variance against mean of goals scored",
            partial(draw_dispersion, league),
            "A Poisson's variance equals its mean.",
        ),
    ]
    headline = (
        f"A Poisson fits the goals of {fitted} of the {tested} clubs with enough matches to test."
        if tested
        else f"No club has the {FEWEST_MATCHES} matches that a verdict needs."
    )
    return Section(f"The whole league, {seasons}", items, order=20, headline=headline)
