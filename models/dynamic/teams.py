"""Who is who: telling a club that changes league from another club of the same name."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from pitchcast.models.divisions import division_tier
from pitchcast.models.dynamic.division import Division
from pitchcast.models.dynamic.scale import RandomWalk

_BUSY_DAYS = 10
"""A club does not start in one league this soon after playing in another."""

_CATEGORIES = {
    "women": re.compile(r"wom[ae]n|ladies|f[eé]m[ei]n|frauen|\bn?wsl\b|여자", re.IGNORECASE),
    "youth": re.compile(r"\b(u|under)[- ]?[12]\d\b|youth|reserves?\b", re.IGNORECASE),
}


@dataclass(eq=False)
class Season:
    """The latest state of one division, shared by all the clubs that last played in it."""

    division: Division
    newcomers: dict[str, tuple[int, float]] = field(default_factory=dict)
    """For each club whose move has yet to link two leagues: its last entry, and strength there."""


@dataclass(eq=False)
class Team:
    """A club in a `season` of a league, or else a team with a `ground` and `pace` of its own."""

    name: str
    league: str
    """The league of its season, or else the cup in which it last played."""
    entry: int
    """On the scale: its league's level, or else its own strength."""
    last_day: int
    season: Season | None = None
    lapsed: Season | None = None
    """Its last season, if it has gone on in cups alone and may yet return."""
    ground: RandomWalk = field(default_factory=lambda: RandomWalk(0, 0))
    pace: RandomWalk = field(default_factory=lambda: RandomWalk(0, 0))


class Register:
    """Every team seen so far. Several may share a name."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[Team]] = {}
        self._unrelated: set[frozenset[str]] = set()
        """Pairs of leagues that were seen to have a name in common at the same time."""
        self._related: set[frozenset[str]] = set()
        """Pairs of leagues between which a club has moved."""

    def __iter__(self) -> Iterator[Team]:
        return (team for namesakes in self._by_name.values() for team in namesakes)

    def named(self, name: str) -> list[Team]:
        return self._by_name.get(name, [])

    def add(self, team: Team) -> Team:
        self._by_name.setdefault(team.name, []).append(team)
        return team

    def entrant(self, name: str, cup: str | None, leagues: Collection[str] = ()) -> Team | None:
        """The team that `name` means in a cup, which has had clubs from `leagues`."""
        teams = self.named(name)
        if cup is not None:
            teams = [team for team in teams if category(team.league) == category(cup)]
        if len(teams) < 2:
            return teams[0] if teams else None
        return max(teams, key=lambda t: (t.league in leagues, not category(t.league), t.last_day))

    def member(self, name: str, league: str, day: int) -> Team | None:
        """The team that `name` means in `league`, whether it stays or comes from elsewhere."""
        teams = [team for team in self.named(name) if self._may_join(team, league, day)]
        return max(teams, key=lambda team: (team.league == league, team.last_day), default=None)

    def note_move(self, origin: str, league: str) -> None:
        self._related.add(frozenset((origin, league)))

    def note_namesakes(self, name: str, league: str) -> None:
        """`name` plays on in its season of `league`, so where it seemed to move is another club."""
        for team in self.named(name):
            if team.season and not country(league) and team.season.newcomers.pop(name, None):
                self._unrelated.add(frozenset((team.league, league)))

    def _may_join(self, team: Team, league: str, day: int) -> bool:
        if category(team.league) != category(league):
            return False
        if team.season is None or team.league == league:
            return True
        if country(league) or country(team.league):
            return country(league) == country(team.league)
        both = frozenset((team.league, league))
        is_free = both in self._related or day - team.season.division.day > _BUSY_DAYS
        return is_free and both not in self._unrelated


@lru_cache(maxsize=4096)
def category(competition: str) -> str:
    """`women` or `youth` if the name says so, and otherwise empty."""
    return next((name for name, words in _CATEGORIES.items() if words.search(competition)), "")


@lru_cache(maxsize=4096)
def country(league: str) -> str:
    """The letters of a division's code, as in `SC1` or `BRA`. Empty for any other name."""
    code = re.fullmatch(r"([A-Z]{1,3})\d|([A-Z]{3}|E(?=C))C?", league)
    return code[1] or code[2] if code else ""


def rank(league: str) -> tuple[int, str]:
    """Sorts the highest division first."""
    return division_tier(league), league
