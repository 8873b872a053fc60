"""Is a club's scoring described by a Poisson distribution?"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from pitchcast.models.goals import counts as fitting
from pitchcast.pipeline.config.studies import GoalsSettings
from pitchcast.pipeline.matches.clubs import find_club
from pitchcast.pipeline.studies.selection import in_seasons, league_results, season_range

Samples = dict[str, np.ndarray]
"""A club's goals in each match, `for` and `against`."""

_TESTS = {
    "dispersion": fitting.dispersion_test,
    "chi_square": fitting.chi_square_test,
    "zero_inflation": fitting.zero_inflation_test,
}
# Three tests at 5% each would reject about one true Poisson in eight, so they share the 5%.
SIGNIFICANCE = 0.05 / len(_TESTS)
FEWEST_MATCHES = 10


@dataclass(frozen=True)
class GoalsStudy:
    """One club's goal distribution, and every club's test of the Poisson.

    The club's four frames start with `team`, `season` and `goals` (`for` or `against`).
    """

    club: str
    seasons: str
    summary: pd.DataFrame
    """Moments, quartiles and the 95% interval of the Poisson rate."""
    fits: pd.DataFrame
    """A row for each model and estimator."""
    tests: pd.DataFrame
    """A row for each test of the Poisson."""
    frequencies: pd.DataFrame
    """Observed and fitted numbers of matches, by number of goals."""
    league: pd.DataFrame
    """A row for each club. `poisson` is `fits`, `rejected` or `too little to test`."""


def fit_goals(
    matches: pd.DataFrame, league: str, settings: GoalsSettings, aliases: Mapping[str, str]
) -> GoalsStudy:
    results = league_results(matches, league)
    results = in_seasons(results, settings.season or results["season"].iloc[-1], "goals.season")
    seasons, by_club = season_range(results), _samples_by_club(results)
    if settings.club is None:
        club = max(by_club, key=lambda name: by_club[name]["for"].sum())
    else:
        where = f"{league} in {seasons}"
        club = find_club(settings.club, by_club, aliases, key="goals.club", where=where)

    def for_and_against(compute: Callable[[np.ndarray], pd.DataFrame]) -> pd.DataFrame:
        parts = {(club, seasons, kind): compute(counts) for kind, counts in by_club[club].items()}
        joined = pd.concat(parts, names=["team", "season", "goals", None])
        return joined.reset_index(level=[0, 1, 2]).reset_index(drop=True)

    return GoalsStudy(
        club,
        seasons,
        summary=for_and_against(_summary),
        fits=for_and_against(_fits),
        tests=for_and_against(_tests),
        frequencies=for_and_against(_frequencies),
        league=_every_club(by_club),
    )


def _samples_by_club(results: pd.DataFrame) -> dict[str, Samples]:
    clubs = results[["home_team", "away_team"]].to_numpy()
    goals = results[["home_goals", "away_goals"]].to_numpy(dtype=int)
    return {
        club: {"for": goals[clubs == club], "against": goals[:, ::-1][clubs == club]}
        for club in sorted(set(clubs.flat))
    }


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


def _poisson_result(counts: np.ndarray) -> str:
    if len(counts) < FEWEST_MATCHES or not counts.any():
        return "too little to test"
    rejected = any(test(counts).p_value < SIGNIFICANCE for test in _TESTS.values())
    return "rejected" if rejected else "fits"


def _every_club(by_club: dict[str, Samples]) -> pd.DataFrame:
    rows = []
    for club, samples in by_club.items():
        scored = samples["for"]
        summary = _summary(scored).iloc[0]
        rows.append(
            {"team": club, "matches": len(scored), **summary[["mean", "variance"]]}
            | {f"{name}_p_value": float(test(scored).p_value) for name, test in _TESTS.items()}
            | {"poisson": _poisson_result(scored)}
        )
    return pd.DataFrame(rows).sort_values("mean", ascending=False, kind="stable")
