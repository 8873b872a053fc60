"""Teams side by side on the one scale: as a ranking, and as strengths to simulate from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pitchcast.models.dynamic.division import CLOSE_SEASON_DAYS, Division
from pitchcast.models.dynamic.outlook import TeamOutlook
from pitchcast.models.dynamic.prices import GOALS_PER_SUPREMACY
from pitchcast.models.dynamic.teams import Team
from pitchcast.models.dynamic.ties import LAPSE_DAYS, Side
from pitchcast.models.dynamic.world import World

COLUMNS = ["team", "league", "rank", "rating", "attack", "defence", "sd", "cup_only", "group"]

_DORMANT_DAYS = 4 * 365
"""A team with no league is listed for this long after its last match: one World Cup cycle."""


def ratings(world: World, day: int) -> pd.DataFrame:
    """See `DynamicStrength.ratings`."""
    groups: dict[int, list[Team]] = {}
    for team in world.teams:
        if _is_active(world, team):
            groups.setdefault(world.scale.group(team.entry), []).append(team)
    largest_first = sorted(groups.values(), key=len, reverse=True)
    tables = [
        _ranked(world, teams, day).assign(group=number)
        for number, teams in enumerate(largest_first, 1)
    ]
    return (
        pd.concat(tables, ignore_index=True)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
    )


def _is_active(world: World, team: Team) -> bool:
    today = world.last_day or 0
    if team.season is None:
        is_club = world.ties.kind([], team.league) == "clubs"
        return today - team.last_day <= (LAPSE_DAYS if is_club else _DORMANT_DAYS)
    own, latest = team.season.division, world.leagues.seasons[team.league].division
    # Until a new season's clubs have all played, a club of the last one may still be among them.
    may_return = own.number + 1 == latest.number and latest.table.played.min() < 2
    may_return &= len(latest.slots) < len(own.slots)
    return (own is latest or may_return) and today - own.day <= LAPSE_DAYS


def _ranked(world: World, teams: list[Team], day: int) -> pd.DataFrame:
    level = world.level
    strength, _, pace = np.array([world.ties.side(team, day) for team in teams]).T
    half, pace = level.scale * (strength - strength.mean()) / 2, pace - pace.mean()
    variance = world.scale.variances_from_average(np.array([team.entry for team in teams]), day)
    for division, members in _by_division(teams).items():
        within = _covariance(world, division, list(division.slots), np.array([day]))
        within = within.diagonal() - 2 * within.mean(axis=0) + within.mean()
        variance[members] += within[[division.slots[teams[row].name] for row in members]]
    table = pd.DataFrame(
        {
            "team": [team.name for team in teams],
            "league": [team.league for team in teams],
            "rating": GOALS_PER_SUPREMACY * 2 * half,
            "attack": GOALS_PER_SUPREMACY * (half + pace),
            "defence": GOALS_PER_SUPREMACY * (half - pace),
            "sd": GOALS_PER_SUPREMACY * np.sqrt(variance.clip(0)),
            "cup_only": [team.season is None for team in teams],
        }
    )
    table = table.sort_values(["rating", "team"], ascending=[False, True])
    return table.assign(rank=np.arange(1, len(table) + 1))


def team_outlook(
    world: World,
    names: Sequence[str],
    dates: pd.DatetimeIndex,
    league: str | None,
    season: str | None,
) -> TeamOutlook:
    """See `DynamicStrength.team_outlook`."""
    if not len(names):
        none = np.zeros(0)
        return TeamOutlook((), dates, none, none, none, np.zeros((0, 0)))
    days, scale = dates.to_numpy("datetime64[D]").astype(int), world.level.scale
    own_league = world.league_for(list(names), int(days[0]), league, season)
    if own_league is None:
        return _cup_outlook(world, names, dates, days, league)
    division = world.leagues.division_on(int(days[0]), own_league, season, names)
    slots = [division.slots[name] for name in names]
    return TeamOutlook(
        tuple(names),
        dates,
        strength=scale * division.strengths[slots],
        advantage=division.advantage / 2 + scale * division.grounds[slots],
        pace=division.pace / 2 + division.paces[slots],
        covariance=_covariance(world, division, names, days),
    )


def _cup_outlook(
    world: World, names: Sequence[str], dates: pd.DatetimeIndex, days: np.ndarray, cup: str | None
) -> TeamOutlook:
    ties, scale, first_day = world.ties, world.level.scale, int(days[0])
    teams = ties.entrants(np.array(names, object), cup)
    kind = ties.kind(teams, cup)
    newcomer, newcomer_variance = ties.newcomer(kind, first_day)
    sides: list[Side] = [ties.side(team, first_day) if team else newcomer for team in teams]
    strength, ground, pace = np.array(sides).T
    advantage, cup_pace = ties.setting(kind, cup)

    def on_every_date(rows: Sequence[int]) -> tuple[np.ndarray, ...]:
        positions = np.add.outer(len(names) * np.arange(len(days)), np.array(rows, int)).ravel()
        return np.ix_(positions, positions)

    unknown = np.diag([0.0 if team else newcomer_variance for team in teams])
    covariance = np.tile(unknown, (len(days), len(days)))
    known = [row for row, team in enumerate(teams) if team]
    entries = np.tile(np.array([team.entry for team in teams if team], int), len(days))
    covariance[on_every_date(known)] += world.scale.covariance(entries, days.repeat(len(known)))
    for division, members in _by_division(teams).items():
        clubs = [names[row] for row in members]
        covariance[on_every_date(members)] += _covariance(world, division, clubs, days)
    # Where the whole scale lies is never known, and makes no difference to any match.
    centring = np.kron(np.eye(len(days)), np.eye(len(names)) - 1 / len(names))
    share = scale * ties.earnestness(kind, cup)
    return TeamOutlook(
        tuple(names),
        dates,
        strength=share * (strength - strength.mean()),
        advantage=scale * (advantage / 2 + ground),
        pace=cup_pace / 2 + pace,
        covariance=centring @ covariance @ centring,
    )


def _by_division(teams: Sequence[Team | None]) -> dict[Division, list[int]]:
    members: dict[Division, list[int]] = {}
    for row, team in enumerate(teams):
        if team and team.season:
            members.setdefault(team.season.division, []).append(row)
    return members


def _covariance(
    world: World, division: Division, clubs: Sequence[str], days: np.ndarray
) -> np.ndarray:
    """Of the strengths of `clubs` within their league, ordered by day and then by club."""
    level, axis = world.level, division.axes[0]
    slots = np.tile([division.slots[club] for club in clubs], len(days))
    waits = np.maximum(days - division.day, 0).repeat(len(clubs))
    drifting = axis.ahead(division.beliefs[0], slots, waits).covariance
    same_club = np.equal.outer(slots, slots)
    if waits[0] > CLOSE_SEASON_DAYS:
        drifting += same_club * axis.summer_variance
    return level.doubt**2 * drifting + level.blind_spot**2 * same_club
