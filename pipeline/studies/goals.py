"""The `goals` stage: is a club's scoring described by a Poisson distribution?"""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pitchcast.models.goals import counts as fitting
from pitchcast.pipeline.matches.clubs import find_club
from pitchcast.pipeline.report.content import Figure, Section, Table
from pitchcast.pipeline.studies.figures import draw_dispersion, draw_histograms
from pitchcast.pipeline.studies.selection import in_seasons, league_results, season_range

if TYPE_CHECKING:
    from pitchcast.pipeline.stages.context import Run

Samples = dict[str, np.ndarray]
"""A club's goals in each match, `for` and `against`."""

_LEVEL = 0.05
_FEWEST_MATCHES = 10
_TESTS = {
    "dispersion": fitting.dispersion_test,
    "chi_square": fitting.chi_square_test,
    "zero_inflation": fitting.zero_inflation_test,
}


def study_goals(run: "Run", matches: pd.DataFrame) -> None:
    settings = run.config.goals
    results = league_results(matches, run.league)
    results = in_seasons(results, settings.season or results["season"].iloc[-1], "goals.season")
    seasons, by_club = season_range(results), _samples_by_club(results)
    if settings.club is None:
        club = max(by_club, key=lambda name: by_club[name]["for"].sum())
    else:
        aliases, where = run.config.matches.aliases, f"{run.league} in {seasons}"
        club = find_club(settings.club, by_club, aliases, key="goals.club", where=where)
    run.sections += [_club_section(club, seasons, by_club[club]), _league_section(by_club, seasons)]


def _samples_by_club(results: pd.DataFrame) -> dict[str, Samples]:
    clubs = results[["home_team", "away_team"]].to_numpy()
    goals = results[["home_goals", "away_goals"]].to_numpy(dtype=int)
    return {
        club: {"for": goals[clubs == club], "against": goals[:, ::-1][clubs == club]}
        for club in sorted(set(clubs.flat))
    }


def _club_section(club: str, seasons: str, samples: Samples) -> Section:
    def stacked(describe: Callable[[np.ndarray], pd.DataFrame]) -> pd.DataFrame:
        parts = {(club, seasons, kind): describe(counts) for kind, counts in samples.items()}
        joined = pd.concat(parts, names=["team", "season", "goals", None])
        return joined.reset_index(level=[0, 1, 2]).reset_index(drop=True)

    scored, frequencies = samples["for"], stacked(_frequencies)
    low, high = fitting.wald_interval(scored)
    headline = (
        f"{club} scored {scored.mean():.2f} goals a match in {seasons} (95% interval {low:.2f} to "
        f"{high:.2f}, {len(scored)} matches). Verdict on a Poisson: {_verdict(scored)}."
    )
    items: list[Table | Figure] = [
        Figure(
            "goal_histograms",
            "Goals in each match, with fitted frequencies",
            partial(draw_histograms, frequencies),
            "Where there are no spare zeros, the two curves are the same.",
        ),
        Table(
            "goal_summary",
            "Summary",
            stacked(_summary),
            "The variance is the sample variance. Low and high bound the Poisson rate, at 95%.",
            dict.fromkeys(["lower_quartile", "median", "upper_quartile"], "g"),
        ),
        Table(
            "goal_fits",
            "Poisson and zero-inflated fits",
            stacked(_fits),
            "w is the share of extra zeros. A second parameter never fits worse at its best, so "
            "compare the AIC, where lower is better.",
            {"negative_log_likelihood": ".6f", "aic": ".2f"},
            in_terminal=True,
        ),
        Table(
            "goal_tests",
            "Tests of the Poisson",
            stacked(_tests),
            "A small p-value speaks against the Poisson. The likelihood-ratio test of zero "
            "inflation allows for w = 0 being a boundary. A blank means too few matches or goals.",
        ),
        Table("goal_frequencies", "Matches by number of goals", frequencies, page_rows=0),
    ]
    return Section(f"Goals of {club}, {seasons}", items, order=10, headline=headline)


def _summary(counts: np.ndarray) -> pd.DataFrame:
    row = {"matches": len(counts), "mean": counts.mean(), "variance": pd.Series(counts).var()}
    names = ("lower_quartile", "median", "upper_quartile", "rate_low", "rate_high")
    values = (*np.quantile(counts, [0.25, 0.5, 0.75]), *fitting.wald_interval(counts))
    return pd.DataFrame([row | dict(zip(names, values, strict=True))])


def _fits(counts: np.ndarray) -> pd.DataFrame:
    fits = [("poisson", "maximum_likelihood", 1, fitting.CountFit(counts.mean()))]
    for estimator, fit in fitting.zero_inflated_fits(counts).items():
        fits.append(("zero_inflated", estimator, 2, fit))
    rows = []
    for model, estimator, parameters, fit in fits:
        loss = fit.negative_log_likelihood(counts)
        rows.append((model, estimator, fit.rate, fit.w, loss, 2 * (loss + parameters)))
    columns = ["model", "estimator", "lambda", "w", "negative_log_likelihood", "aic"]
    return pd.DataFrame(rows, columns=columns)


def _tests(counts: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"test": name} | asdict(test(counts)) for name, test in _TESTS.items())


def _frequencies(counts: np.ndarray) -> pd.DataFrame:
    observed = np.append(np.bincount(counts), 0)
    goals = np.arange(len(observed))
    inflated = fitting.zero_inflated_fits(counts)["maximum_likelihood"]
    return pd.DataFrame(
        {
            "count": goals,
            "observed": observed,
            "poisson": len(counts) * fitting.CountFit(counts.mean()).masses(goals),
            "zero_inflated": len(counts) * inflated.masses(goals),
        }
    )


def _verdict(counts: np.ndarray) -> str:
    if len(counts) < _FEWEST_MATCHES or not counts.any():
        return "too little to test"
    # Three tests at 5% each would reject about one true Poisson in eight, so they share the 5%.
    rejected = any(test(counts).p_value < _LEVEL / len(_TESTS) for test in _TESTS.values())
    return "rejected" if rejected else "fits"


def _league_section(by_club: dict[str, Samples], seasons: str) -> Section:
    rows = []
    for club, samples in by_club.items():
        scored = samples["for"]
        summary = _summary(scored).iloc[0]
        rows.append(
            {"team": club, "matches": len(scored), **summary[["mean", "variance"]]}
            | {f"{name}_p_value": float(test(scored).p_value) for name, test in _TESTS.items()}
            | {"poisson": _verdict(scored)}
        )
    league = pd.DataFrame(rows).sort_values("mean", ascending=False, kind="stable")
    verdicts = league["poisson"].value_counts()
    fitted, tested = verdicts.get("fits", 0), verdicts.get("fits", 0) + verdicts.get("rejected", 0)
    items: list[Table | Figure] = [
        Table(
            "goal_league",
            "Goals scored by each club",
            league,
            f"A Poisson is rejected when a p-value is below {_LEVEL / len(_TESTS):.4f}: 5% shared "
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
        else f"No club has the {_FEWEST_MATCHES} matches that a verdict needs."
    )
    return Section(f"The whole league, {seasons}", items, order=20, headline=headline)
