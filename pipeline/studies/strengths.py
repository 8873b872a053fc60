"""The `strengths` stage: Bradley-Terry strengths, season by season."""

import logging
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import is_color_like, to_hex
from scipy.special import softmax

from pitchcast.models.ratings import Davidson, strengths_from_totals
from pitchcast.models.ratings.expected_score import scores
from pitchcast.pipeline.config.studies import StrengthsSettings
from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.matches.clubs import find_club
from pitchcast.pipeline.matches.guests import guests_in, without_guests
from pitchcast.pipeline.report.content import Figure, Section, Table
from pitchcast.pipeline.studies.figures import draw_strengths
from pitchcast.pipeline.studies.selection import in_seasons, league_results, season_range
from pitchcast.pipeline.studies.totals import read_totals, totals_from_settings

if TYPE_CHECKING:
    from pitchcast.pipeline.stages.context import Run

logger = logging.getLogger(__name__)

_MOST_LINES, _STRONGEST = 12, 6


def study_strengths(run: "Run", matches: pd.DataFrame | None = None) -> None:
    settings = run.config.strengths
    notes: list[str] = []
    colours: dict[str, str] = {}
    if settings.totals_file or settings.totals:
        file = settings.totals_file
        totals, notes = read_totals(file) if file else totals_from_settings(settings.totals)
        totals = in_seasons(totals, settings.seasons, "strengths.seasons")
        colours = totals.groupby("team")["colour"].first().dropna().to_dict()
        seasons = [
            _from_totals(rows, settings.meetings, notes) for _, rows in totals.groupby("season")
        ]
    elif matches is None:
        raise SettingError(
            "stages", "strengths needs the matches stage before it, or strengths.totals_file."
        )
    else:
        results = league_results(matches, run.league)
        results = in_seasons(results, settings.seasons, "strengths.seasons")
        seasons = [_from_matches(rows, notes) for _, rows in results.groupby("season")]
        notes.append(
            "davidson_strength comes from a model with draws and home advantage, and a prior that "
            "pulls the clubs together."
        )
    strengths = pd.concat(seasons, ignore_index=True)
    run.sections.append(_section(strengths, settings, run.config.matches.aliases, colours, notes))


def _from_totals(totals: pd.DataFrame, meetings: int | None, notes: list[str]) -> pd.DataFrame:
    season, wins = totals["season"].iloc[0], totals["wins"].to_numpy()
    pairs = len(wins) * (len(wins) - 1) // 2
    meetings = meetings or max(round(wins.sum() / pairs), 1)
    if wins.sum() != meetings * pairs:
        notes.append(
            f"The totals of {season} sum to {wins.sum():g}, but {meetings} meetings a pair make "
            f"{meetings * pairs}. They are fitted as given."
        )
        logger.warning(notes[-1])
    try:
        strengths = _fit(wins, meetings * (1 - np.eye(len(wins))), season, notes)
    except ValueError as error:
        raise InputError(
            f"The totals of {season} cannot come from {meetings} meetings of every pair. Check "
            "them and strengths.meetings, and count only matches within the league."
        ) from error
    return totals[["season", "team", "wins"]].assign(strength=strengths)


def _from_matches(results: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    season = results["season"].iloc[0]
    if guests := guests_in(results):
        notes.append(f"Left out of {season}, for having only a few matches: {', '.join(guests)}.")
        results = without_guests(results)
    teams, clubs = np.unique(results[["home_team", "away_team"]].to_numpy().T, return_inverse=True)
    home_scores = scores(results[["home_goals", "away_goals"]].to_numpy().T)
    taken = np.zeros((len(teams), len(teams)))
    np.add.at(taken, (clubs, clubs[::-1]), [home_scores, 1 - home_scores])
    wins, meetings = taken.sum(axis=1), taken + taken.T
    davidson = Davidson(half_life_days=None, window_days=None).fit(results).strengths_
    return pd.DataFrame(
        {
            "season": season,
            "team": teams,
            "matches": meetings.sum(axis=1).astype(int),
            "wins": wins,
            "strength": _fit(wins, meetings, season, notes),
            "davidson_strength": softmax(davidson["log_strength"][teams].to_numpy()),
        }
    )


def _fit(wins: np.ndarray, meetings: np.ndarray, season: str, notes: list[str]) -> np.ndarray:
    try:
        return strengths_from_totals(wins, meetings)
    except ValueError:
        notes.append(
            f"In {season} some teams won or lost every match against the rest, or never met them. "
            "To keep the strengths finite, each team is given two more draws, shared among the "
            "others."
        )
        shared_draws = 2 * (1 - np.eye(len(wins))) / (len(wins) - 1)
        return strengths_from_totals(wins + 1, meetings + shared_draws)


def _section(
    strengths: pd.DataFrame,
    settings: StrengthsSettings,
    aliases: Mapping[str, str],
    colours: Mapping[str, str],
    notes: list[str],
) -> Section:
    teams, seasons = list(strengths["team"].unique()), season_range(strengths)
    find = partial(find_club, clubs=teams, aliases=aliases, where=seasons)
    by_season = strengths.pivot(index="season", columns="team", values="strength")
    ranked = by_season.sum().sort_values(ascending=False, kind="stable").index
    charted = list(dict.fromkeys(find(name, key="strengths.teams") for name in settings.teams))
    charted = charted or (teams if len(teams) <= _MOST_LINES else list(ranked[:_STRONGEST]))
    colours = dict(zip(charted, _palette(len(charted)), strict=True)) | dict(colours)
    for name, colour in settings.colours.items():
        if not is_color_like(colour):
            raise SettingError("strengths.colours", f"'{colour}' is not like \"#f27b00\" or navy.")
        colours[find(name, key="strengths.colours")] = colour

    latest = by_season.iloc[-1]
    leaders = latest.index[np.isclose(latest, latest.max())]
    items: list[str | Table | Figure] = [
        "One team beats another with probability s / (s + t), where s and t are their strengths "
        "and a draw is half a win. Each season is fitted on its own, and sums to 1.",
        Figure(
            "strengths",
            "Strength across seasons",
            partial(draw_strengths, by_season[charted], colours),
            f"{len(charted)} of {len(teams)} teams. Choose them with strengths.teams.",
        ),
        Table(
            "strengths_by_team",
            "Strength by team and season",
            by_season[ranked].T.rename_axis(columns=None).reset_index(),
            formats=dict.fromkeys(by_season.index, ".3f"),
        ),
        Table(
            "strengths",
            "Wins and strengths",
            strengths,
            formats={"wins": "g", "strength": ".5f"},
            page_rows=0,
        ),
        *notes,
    ]
    headline = f"Strongest in {latest.name}: {' and '.join(leaders)}, at {latest.max():.3f}."
    return Section(f"Team strengths, {seasons}", items, order=10, headline=headline)


def _palette(size: int) -> list[str]:
    if size <= colormaps["tab10"].N:
        return [to_hex(colormaps["tab10"](number)) for number in range(size)]
    return [to_hex(colour) for colour in colormaps["turbo"](np.linspace(0, 1, size))]
