"""How a season or a tournament may end."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pitchcast.models.competition import TABLE, RoundRobin
from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.dynamic.outlook import outlook_dates
from pitchcast.models.season import SeasonOdds, play
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.matches.competitions.progress import Progress
from pitchcast.pipeline.matches.schema import is_played

_DAYS_BETWEEN_MATCHES = 7.4
_NEARLY = 1e-9


@dataclass(frozen=True)
class SeasonForecast:
    """How the simulated seasons ended."""

    name: str
    """The competition's printed name."""
    season: str
    simulations: int
    zones: dict[str, str]
    """The label of each zone, by its column. `p_title` comes first."""
    rounds: dict[str, str]
    """The label of each knockout round, by its column, in order of play."""
    chances: pd.DataFrame
    """Each team's chance of each zone and round, to show. It is 0 or 1 only when that is proved."""
    standings: pd.DataFrame
    """The tables today: `group`, `place`, `team`, `played`, `goal_difference` and `points`."""
    swings: pd.DataFrame
    """For each coming fixture, what winning rather than losing adds to each side's chance of each
    zone, as in `home_title`. `home_importance` and `away_importance` are the largest in size."""
    table: pd.DataFrame | None
    """`season.csv`, where all teams share one table."""
    tournament: pd.DataFrame | None
    """`tournament.csv`, where the title is not won in such a table."""
    is_over: bool
    odds: SeasonOdds
    """The simulations themselves."""
    opening: "SeasonForecast | None" = None
    """For a tournament that is over, the forecast on its first morning."""


def forecast_season(
    schedule: Schedule,
    forecasts: pd.DataFrame,
    strengths: DynamicStrength,
    *,
    simulations: int,
    seed: int = 0,
) -> SeasonForecast:
    """Play out a schedule that has a layout.

    `forecasts` has probabilities and expected goals on the index of its fixtures. The fitted
    `strengths` make their results move together, and play the pairings that are not yet known.
    """
    layout, progress = schedule.layout, schedule.progress()
    assert layout
    fixtures = with_likely_dates(schedule)[~progress.plan.matches.played]
    fixtures = fixtures.join(forecasts.drop(columns=fixtures.columns, errors="ignore"))
    dates = outlook_dates(*_span(schedule, fixtures, len(progress.rounds)))
    outlook = strengths.team_outlook(layout.teams, dates, schedule.league, schedule.label)
    odds = play(progress.plan, outlook, fixtures, simulations=simulations, seed=seed)

    zones = {name: f"p_{slug(name)}" for name in layout.zones}
    rounds = {name: f"p_{slug(name)}" for name in progress.rounds if name not in zones}
    frequencies = pd.DataFrame(odds.zones, pd.Index(layout.teams, name="team"))[[*zones, *rounds]]
    chances = _proved(frequencies, progress).rename(columns=zones | rounds)
    frequencies = frequencies.rename(columns=zones | rounds)
    standings = _standings(progress)
    table = tournament = None
    if layout.has_table:
        table = _season_table(odds, frequencies[[*zones.values()]], standings, schedule)
    if layout.is_tournament:
        order = ["p_title", *reversed(rounds.values())]
        tournament = frequencies.sort_values(order, ascending=False).reset_index()
        if (groups := standings.set_index("team")["group"]).any():
            tournament.insert(1, "group", tournament["team"].map(groups))
        if schedule.unlinked:
            tournament["rated_on_cups_only"] = tournament["team"].isin(schedule.unlinked)
    return SeasonForecast(
        name=schedule.rules.name,
        season=schedule.label,
        simulations=simulations,
        zones={column: label(name) for name, column in zones.items()},
        rounds={column: label(name) for name, column in rounds.items()},
        chances=chances,
        standings=standings,
        swings=_swings(odds, fixtures),
        table=table,
        tournament=tournament,
        is_over=progress.prospects.is_over,
        odds=odds,
    )


def slug(name: str) -> str:
    """A zone's or a stage's name as part of a column's."""
    return re.sub(r"\W+", "_", name.lower())


def label(name: str) -> str:
    """A zone's or a stage's name as it is printed: `semi_finals` is `Semi-finals`."""
    text = re.sub(r"(?<=[a-z])(?=\d)", " ", name.replace("_", " "))
    text = re.sub(r"\b(play|semi|quarter|third) (?=off|final|place)", r"\1-", text)
    return text[:1].upper() + text[1:]


def with_likely_dates(schedule: Schedule) -> pd.DataFrame:
    """Undated pairings get days over what is left of the season, so that strengths drift."""
    season = schedule.season[["date", "home_team", "away_team"]].copy()
    if len(undated := schedule.undated) and schedule.layout:
        first = season.loc[undated[0], "date"]
        each_plays = 2 * (~is_played(schedule.season)).sum() / len(schedule.layout.teams)
        days = min(_DAYS_BETWEEN_MATCHES * each_plays, 300)
        if schedule.rules.ends:
            days = np.clip((pd.Timestamp(schedule.rules.ends) - first).days, 0, days)
        # The golden ratio scatters each club's pairings, which are listed side by side.
        waits = (np.arange(len(undated)) * 0.618034 % 1 * days).astype(int)
        season.loc[undated, "date"] = first + pd.to_timedelta(waits, unit="D")
    return season


def _span(
    schedule: Schedule, fixtures: pd.DataFrame, rounds: int
) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and the last day to come. Without `ends`, each round takes two weeks."""
    days = fixtures["date"] if len(fixtures) else pd.Series(schedule.matches["date"].max())
    ends = pd.Timestamp(schedule.rules.ends or days.max() + pd.Timedelta(weeks=2 * rounds))
    return days.min(), max(ends, days.max())


def _proved(frequencies: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    """What came up never or always, but is not decided, is moved just off 0 or 1."""
    bounds = progress.bounds()
    may, will = np.transpose([bounds[name] for name in frequencies], (1, 2, 0))
    if progress.prospects.is_over:
        return frequencies
    return frequencies.clip(_NEARLY * may, 1 - _NEARLY * ~will)


def _standings(progress: Progress) -> pd.DataFrame:
    plan, places = progress.plan, progress.places
    tables = [step for step in plan.steps if isinstance(step, RoundRobin)]
    rows = [row for step in tables for row in step.rows if plan.matches.played[row]]
    sides, goals = plan.matches.teams[rows].ravel(), plan.matches.goals[rows]
    margins = (goals - goals[:, ::-1]).ravel()
    groups = np.full(len(plan.teams), "", object)
    for step in tables:
        if step.name != TABLE and step.name in places.lists:
            groups[places.lists[step.name]] = step.name
    standings = pd.DataFrame(
        {
            "group": groups,
            "place": places.positions[:, 0] + 1,
            "team": plan.teams,
            "played": np.bincount(sides, minlength=len(groups)),
            "goal_difference": np.bincount(sides, margins, len(groups)).astype(int),
            "points": places.points[:, 0].astype(int),
        }
    )
    return standings.sort_values(["group", "place"], ignore_index=True)[
        : len(groups) * bool(tables)
    ]


def _season_table(
    odds: SeasonOdds, zones: pd.DataFrame, standings: pd.DataFrame, schedule: Schedule
) -> pd.DataFrame:
    def among_first(places: int) -> np.ndarray:
        # Counted in whole simulations, so that what always happened is exactly 1.
        simulations = odds.points.shape[1]
        return (odds.positions[:, :places] * simulations).round().sum(axis=1) / simulations

    low, high = odds.points_interval(0.9).T.astype(int)
    table = pd.DataFrame(
        {
            "points": standings.set_index("team")["points"],
            "expected_points": odds.expected_points,
            "points_low": low,
            "points_high": high,
            "p_title": zones["p_title"],
            "p_top4": among_first(4),
            "p_top": among_first(schedule.rules.top_places),
            "p_relegation": 0.0,
        },
        zones.index,
    ).assign(**zones)
    names = [f"position_{place + 1}" for place in range(len(table))]
    table = table.join(pd.DataFrame(odds.positions, table.index, names))
    # After a split, places and points are in different orders.
    mean_place = odds.positions @ np.arange(len(table))
    is_split = any(stage.carry for stage in (schedule.rules.stages or {}).values())
    order = np.lexsort([mean_place, mean_place if is_split else -odds.expected_points])
    return table.iloc[order].reset_index()


def _swings(odds: SeasonOdds, fixtures: pd.DataFrame) -> pd.DataFrame:
    swings = fixtures[["home_team", "away_team"]].copy()
    for number, side in enumerate(("home", "away")):
        own = {f"{side}_{slug(zone)}": swing[:, number] for zone, swing in odds.swings.items()}
        swings = swings.assign(**own)
        swings[f"{side}_importance"] = swings[list(own)].abs().max(axis=1)
    return swings
