"""Bradley-Terry strengths, season by season."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from pitchcast.models.ratings import Davidson, strengths_from_totals
from pitchcast.models.ratings.expected_score import scores
from pitchcast.pipeline.config.studies import StrengthsSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.guests import guests_in, without_guests
from pitchcast.pipeline.studies.selection import in_seasons, league_results
from pitchcast.pipeline.studies.totals import WinTotals


@dataclass(frozen=True)
class SeasonStrengths:
    """One season's fit."""

    season: str
    table: pd.DataFrame
    """A row for each team, with `season`, `team`, `wins` and `strength`, which sums to 1."""
    regularised: bool
    """Whether each team was given two more draws, because the plain fit was not finite."""
    guests: Sequence[str] = ()
    """Clubs that were left out for having only a few matches."""
    meetings: int | None = None
    """For win totals, how often each pair is taken to have met."""

    @property
    def expected_wins(self) -> int | None:
        """For win totals, what they should sum to."""
        return self.meetings and self.meetings * len(self.table) * (len(self.table) - 1) // 2


@dataclass(frozen=True)
class StrengthsStudy:
    """The strengths of each season, in order."""

    seasons: Sequence[SeasonStrengths]
    totals: WinTotals | None = None
    """The win totals that were fitted. None if matches were."""

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([season.table for season in self.seasons], ignore_index=True)


def fit_totals(totals: WinTotals, settings: StrengthsSettings) -> StrengthsStudy:
    chosen = in_seasons(totals.table, settings.seasons, "strengths.seasons")
    seasons = [_from_totals(rows, settings.meetings) for _, rows in chosen.groupby("season")]
    return StrengthsStudy(seasons, replace(totals, table=chosen))


def fit_results(matches: pd.DataFrame, league: str, settings: StrengthsSettings) -> StrengthsStudy:
    results = in_seasons(league_results(matches, league), settings.seasons, "strengths.seasons")
    return StrengthsStudy([_from_matches(rows) for _, rows in results.groupby("season")])


def _from_totals(totals: pd.DataFrame, meetings: int | None) -> SeasonStrengths:
    season, wins = totals["season"].iloc[0], totals["wins"].to_numpy()
    pairs = len(wins) * (len(wins) - 1) // 2
    meetings = meetings or max(round(wins.sum() / pairs), 1)
    try:
        strengths, regularised = _fit(wins, meetings * (1 - np.eye(len(wins))))
    except ValueError as error:
        raise InputError(
            f"The totals of {season} cannot come from {meetings} meetings of every pair. Check "
            "them and strengths.meetings, and count only matches within the league."
        ) from error
    table = totals[["season", "team", "wins"]].assign(strength=strengths)
    return SeasonStrengths(season, table, regularised, meetings=meetings)


def _from_matches(results: pd.DataFrame) -> SeasonStrengths:
    season = results["season"].iloc[0]
    if guests := guests_in(results):
        results = without_guests(results)
    teams, clubs = np.unique(results[["home_team", "away_team"]].to_numpy().T, return_inverse=True)
    home_scores = scores(results[["home_goals", "away_goals"]].to_numpy().T)
    taken = np.zeros((len(teams), len(teams)))
    np.add.at(taken, (clubs, clubs[::-1]), [home_scores, 1 - home_scores])
    wins, meetings = taken.sum(axis=1), taken + taken.T
    davidson = Davidson(half_life_days=None, window_days=None).fit(results).strengths_
    strengths, regularised = _fit(wins, meetings)
    table = pd.DataFrame(
        {
            "season": season,
            "team": teams,
            "matches": meetings.sum(axis=1).astype(int),
            "wins": wins,
            "strength": strengths,
            "davidson_strength": softmax(davidson["log_strength"][teams].to_numpy()),
        }
    )
    return SeasonStrengths(season, table, regularised, guests)


def _fit(wins: np.ndarray, meetings: np.ndarray) -> tuple[np.ndarray, bool]:
    """The strengths, and whether they had to be regularised."""
    try:
        return strengths_from_totals(wins, meetings), False
    except ValueError:
        shared_draws = 2 * (1 - np.eye(len(wins))) / (len(wins) - 1)
        return strengths_from_totals(wins + 1, meetings + shared_draws), True
