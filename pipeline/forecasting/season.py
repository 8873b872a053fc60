"""The simulate stage: how the season may end."""

import logging
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.season import SeasonOdds, simulate
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.features.stage import Features
from pitchcast.pipeline.forecasting.rules import Rules, rules_of
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.typed_fixtures import clubs_in
from pitchcast.pipeline.matches.clubs import find_club
from pitchcast.pipeline.matches.schema import GOALS, KEYS, SIDES, is_played
from pitchcast.pipeline.report.content import Figure, Section, Table
from pitchcast.pipeline.report.drawing import new_figure
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.catalogue import build
from pitchcast.pipeline.training.learner import Learner

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

logger = logging.getLogger(__name__)

_SEASON_LENGTH = pd.Timedelta(days=280)
# A filter has forgotten anything older, and reading it would only cost time.
_MEMORY = pd.Timedelta(days=6 * 365)


def simulate_season(
    run: Run, schedule: Schedule, features: Features, forecast: pd.DataFrame
) -> None:
    if schedule.doubt:
        reason = f"{run.league} is not simulated: {schedule.doubt}"
        logger.warning("%s", reason)
        run.sections.append(Section("The season", [reason], order=11))
        return
    settings, rules = run.config.season, rules_of(run.league, run.config.season)
    season = _with_what_ifs(run, schedule.season[[*KEYS, *GOALS]])
    played, fixtures = season[is_played(season)], season.loc[~is_played(season), KEYS]
    deductions: Counter[str] = Counter()
    for name, points in settings.deductions.items():
        deductions[_club(run, name, season, "deductions")] += points
    job = partial(
        play_out,
        strength_model(run),
        features.history,
        played,
        _spread_out(fixtures, schedule),
        seasons=settings.simulations,
        seed=run.config.seed,
        tie_breaks=rules.tie_breaks,
        deductions=deductions,
        probabilities=forecast.loc[fixtures.index, PROBABILITIES].to_numpy(),
    )
    (odds,) = run.workers.map([job], "Simulating the season")
    standing = points_of(played).sub(pd.Series(deductions, dtype=float), fill_value=0)
    run.exports["season"] = table = _season_table(odds, rules, standing)
    run.sections.append(_section(run, table, rules, season["season"].iloc[0]))


def strength_model(run: Run) -> Learner:
    """The stack's dynamic member, or the default one."""
    members = (each for each in run.lineup.members.values() if each.model == "dynamic")
    return next(members, Learner("dynamic", "dynamic")).with_params({})


def play_out(
    learner: Learner,
    history: pd.DataFrame,
    played: pd.DataFrame,
    fixtures: pd.DataFrame,
    **options: Any,
) -> SeasonOdds:
    recent = history[history["date"] > history["date"].max() - _MEMORY]
    return simulate(build(learner).fit(recent).outlook(fixtures), played, fixtures, **options)


def points_of(played: pd.DataFrame) -> pd.Series:
    margin = played["home_goals"] - played["away_goals"]
    sides = [
        pd.Series((3 * (own > 0) + (own == 0)).to_numpy(), played[f"{side}_team"])
        for side, own in zip(SIDES, (margin, -margin), strict=True)
    ]
    return pd.concat(sides).groupby(level=0).sum()


def _club(run: Run, typed: str, season: pd.DataFrame, key: str) -> str:
    aliases, where = run.config.matches.aliases, season["season"].iloc[0]
    return find_club(typed, clubs_in(season), aliases, key=f"season.{key}", where=where)


def _with_what_ifs(run: Run, season: pd.DataFrame) -> pd.DataFrame:
    season = season.copy()
    for result in run.config.season.what_if:
        home, away = (
            _club(run, n, season, "what_if") for n in (result.home_team, result.away_team)
        )
        left = (season["home_team"] == home) & (season["away_team"] == away) & ~is_played(season)
        if not left.any():
            raise SettingError(
                "season.what_if", f"{home} v {away} is not a fixture still to be played. Remove it."
            )
        season.loc[left.idxmax(), GOALS] = result.home_goals, result.away_goals
    return season


def _spread_out(fixtures: pd.DataFrame, schedule: Schedule) -> pd.DataFrame:
    """Undated pairings get days over what is left of a usual season, so that strengths drift."""
    undated = fixtures.index.intersection(schedule.undated)
    if undated.empty:
        return fixtures
    first = fixtures.loc[undated[0], "date"]
    days = (_SEASON_LENGTH * len(fixtures) / len(schedule.season)).days
    # The golden ratio scatters each club's pairings, which are listed side by side.
    waits = pd.to_timedelta((np.arange(len(undated)) * 0.618034 % 1 * days).astype(int), unit="D")
    fixtures = fixtures.copy()
    fixtures.loc[undated, "date"] = first + waits
    return fixtures


def _season_table(odds: SeasonOdds, rules: Rules, standing: pd.Series) -> pd.DataFrame:
    places = odds.positions
    low, high = odds.points_interval(0.9).T
    table = pd.DataFrame(
        {
            "team": odds.clubs,
            "points": standing.reindex(odds.clubs, fill_value=0).to_numpy(int),
            "expected_points": odds.expected_points,
            "points_low": low.astype(int),
            "points_high": high.astype(int),
            "p_title": places[:, 0],
            "p_top4": places[:, :4].sum(axis=1),
            "p_top": places[:, : rules.top_places].sum(axis=1),
            "p_relegation": places[:, ::-1][:, : rules.relegation_places].sum(axis=1),
        }
    )
    by_place = pd.DataFrame(places, columns=[f"position_{n + 1}" for n in range(len(places))])
    return table.join(by_place).sort_values("expected_points", ascending=False, ignore_index=True)


def _section(run: Run, table: pd.DataFrame, rules: Rules, season: str) -> Section:
    settings = run.config.season
    summary = table.loc[:, :"p_relegation"]
    note = (
        f"{settings.simulations:,} simulated seasons, in which strengths are uncertain and drift. "
        f"Low and high bound 90% of final points. Top is the first {rules.top_places} places and "
        f"relegation the last {rules.relegation_places}. Ties go by "
        f"{', '.join([*rules.tie_breaks, 'lot']).replace('_', ' ')}."
    )
    if rules.rounds is None:
        note += " This is one table of all listed matches: the league's split is not applied."
    supposed = [
        f"{r.home_team} {r.home_goals}-{r.away_goals} {r.away_team}" for r in settings.what_if
    ]
    supposed += [f"{club} lose {points} points" for club, points in settings.deductions.items()]
    favourite = table.loc[table["p_title"].idxmax()]
    headline = f"{favourite['team']} finish first in {favourite['p_title']:.1%} of simulations."
    return Section(
        f"The end of {season}",
        [
            Table(
                "season_odds",
                "Final points and places",
                summary.drop(columns="p_top") if rules.top_places == 4 else summary,
                note,
                formats={name: ".1%" for name in summary if name.startswith("p_")}
                | {"expected_points": ".1f"},
                in_terminal=True,
                summary_rows=3,
            ),
            Figure("positions", "The chance of each final place, %", partial(_draw_places, table)),
        ],
        order=11,
        headline=headline + (f" Supposed: {'; '.join(supposed)}." if supposed else ""),
    )


def _draw_places(table: pd.DataFrame) -> "Drawing":
    chances = 100 * table.filter(like="position_").to_numpy()
    clubs = len(chances)
    figure = new_figure(9, min(1 + 0.3 * clubs, 14))
    plot = figure.subplots()
    plot.imshow(np.sqrt(chances), cmap="Blues", vmin=0, vmax=9, aspect="auto")
    for (y, x), chance in np.ndenumerate(chances):
        if chance >= 0.5:
            colour = "white" if chance > 30 else "black"
            label = plot.text(
                x, y, f"{chance:.0f}", ha="center", va="center", fontsize=8, color=colour
            )
            label.set_in_layout(False)
    plot.set_yticks(range(clubs), table["team"])
    plot.set_xticks(range(clubs), [str(place + 1) for place in range(clubs)])
    plot.xaxis.tick_top()
    plot.tick_params(length=0)
    plot.spines[:].set_visible(False)
    return figure
