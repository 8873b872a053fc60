"""Who takes part in a season, and what its matches show of a format that nobody stated."""

from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import canonical_club, clubs_in, find_club
from pitchcast.pipeline.matches.guests import guests_in, without_guests

_SIDES = ["home_team", "away_team"]
_LARGEST_LEAGUE = 30


def league_members(season: pd.DataFrame, previous: pd.DataFrame, known: set[str]) -> list[str]:
    """The clubs of a season, without play-off guests. A misspelt one is refused."""
    clubs, guests = clubs_in(season), guests_in(season)
    one_too_many = 0 < len(clubs_in(previous)) < len(clubs) - len(guests)
    suspects = {*guests, *({*clubs} - known if one_too_many else [])}
    _refuse_misspelt(season, suspects, {*clubs} - suspects)
    return clubs_in(without_guests(season))


def spelt_as_in_data(
    names: list[str], season: pd.DataFrame, known: set[str], aliases: Mapping[str, str]
) -> dict[str, str]:
    """The data's spelling of each team that a format names. One with no match keeps its name."""
    teams = {name: canonical_club(name, aliases) for name in names}
    listed = {*known, *clubs_in(season)}
    for name in names:
        if teams[name] not in listed:
            with suppress(InputError):
                teams[name] = find_club(name, listed, aliases)
    members = {*teams.values()}
    _refuse_misspelt(season, {*clubs_in(season)} - members, members)
    return teams


def _refuse_misspelt(season: pd.DataFrame, suspects: set[str], members: set[str]) -> None:
    for name in sorted(suspects):
        if near := get_close_matches(name, members, n=1, cutoff=0.8):
            match = season[(season[_SIDES] == name).any(axis=1)].iloc[0]
            raise InputError(
                f"{match['home_team']} v {match['away_team']} on {match['date']:%Y-%m-%d}: "
                f"'{name}' would be an extra club in {match['league']} {match['season']}. Did you "
                f"mean '{near[0]}'? Correct the file, or add the spelling to matches.aliases."
            )


def groups_in(season: pd.DataFrame, count: int) -> dict[str, list[str]] | None:
    """Each group's teams by the `group` column, in which `Group A` is A. None unless `count`."""
    labels = season.reindex(columns=["group"])["group"].dropna().astype(str)
    labels = labels[labels != ""].str.split().str[-1]
    groups = {str(label): clubs_in(rows) for label, rows in season.groupby(labels)}
    return groups if len(groups) == count else None


def meetings_shown(season: pd.DataFrame, previous: pd.DataFrame) -> int | None:
    """How often each pair meets, if the matches are those of a round robin.

    The previous season shows it best. A first season counts as home and away while its teams have
    played about equally often, in one group, and hardly any pair has met again out of turn.
    """
    counts, games, is_connected = _meetings(previous if len(previous) else season)
    usual = int(np.median(counts))
    if len(previous):
        # A season that was cut short still shows its format.
        return int(np.quantile(counts, 0.9)) if usual and _are_in_turn(counts) else None
    is_even = games.min() >= games.max() / 2 and games.min() >= 2
    if is_even and is_connected and _are_in_turn(counts) and len(games) <= _LARGEST_LEAGUE:
        return max(int(np.quantile(counts, 0.9)), 2)
    return None


def _are_in_turn(counts: np.ndarray) -> bool:
    return bool(np.ptp(np.quantile(counts, [0.05, 0.95])) <= 1)


def _meetings(matches: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, bool]:
    """The matches of each pair and of each team, and whether they link all teams."""
    teams, sides = np.unique(matches[_SIDES].to_numpy(str), return_inverse=True)
    hosted = coo_array((np.ones(len(sides)), sides.T), shape=(len(teams),) * 2)
    if len(teams) > 2 * _LARGEST_LEAGUE:
        return np.zeros(1), np.zeros(1), False
    met = (hosted + hosted.T).toarray()
    return met[np.triu_indices(len(teams), 1)], met.sum(axis=1), connected_components(met)[0] == 1
