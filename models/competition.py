"""A competition as the simulator takes it: stages that pass teams on through numbered slots.

Teams are numbers. Each stage fills a list of teams under its name, and later stages name entries
of those lists. Matches are rows of `Matches`, and each stage holds the rows that belong to it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

TieBreak = Literal[
    "goal_difference",
    "goals_for",
    "wins",
    "head_to_head",
    "head_to_head_goals",
    "head_to_head_repeated",
    "away_goals",
    "away_wins",
    "opponents",
    "earlier_place",
]
Decider = Literal["away_goals", "extra_time", "better_placed", "penalties"]
Carry = Literal["all", "half_up", "half_down", "none"]

TEAMS = " teams"
"""The list of all teams, in order. The space keeps it apart from any stage's name."""
TABLE = " table"
"""The list of places in a competition's one table, which stages after a split rewrite."""


class Slot(NamedTuple):
    """An entry of a list of teams, such as a group's second place."""

    source: str
    place: int


def losers_of(name: str) -> str:
    return f"{name} losers"


@dataclass(frozen=True, kw_only=True)
class RoundRobin:
    """A table. It fills its list with the entrants, first place first."""

    name: str
    """`TABLE`, or a group's name."""
    stage: str
    entrants: tuple[Slot, ...]
    meetings: int = 0
    """How often each pair meets. The simulator pairs them itself unless they are `known`."""
    matches: int | None = None
    """In a league phase, how many listed matches each team plays instead."""
    tie_breaks: tuple[TieBreak, ...] = ()
    points_for_win: int = 3
    carry: Carry | None = None
    """How points follow the entrants from `TABLE`, whose places they then rewrite."""
    neutral: bool = False
    hosts: tuple[int, ...] = ()
    """Teams that are at home even on neutral ground."""
    rows: tuple[int, ...] = ()
    known: tuple[int, ...] = ()
    """The entrants in rising order, where they are known and `rows` holds all their matches."""


@dataclass(frozen=True, kw_only=True)
class BestPlaced:
    """The best of the teams that share a place in their groups, such as the best thirds."""

    name: str
    stage: str
    entrants: tuple[Slot, ...]
    count: int
    tie_breaks: tuple[TieBreak, ...] = ()
    allocation: Mapping[frozenset[int], tuple[int, ...]] = field(default_factory=dict)
    """For each set of entrants that may advance, their order in the list. Empty for best first."""


@dataclass(frozen=True, kw_only=True)
class Knockout:
    """A round of ties. It fills its own list with the winners, and `losers_of(name)`."""

    name: str
    stage: str
    entrants: tuple[Slot, ...]
    """Neighbours meet. The first of each pair hosts the only or the second leg."""
    draws: tuple[tuple[int, ...], ...] = ()
    """Sets of positions in `entrants` whose teams change places by lot."""
    legs: int = 1
    deciders: tuple[Decider, ...] = ("extra_time", "penalties")
    neutral: bool = False
    hosts: tuple[int, ...] = ()
    ties: tuple["Tie", ...] = ()
    """The pairings that are known."""


class Tie(NamedTuple):
    """A known pairing: the rows of its legs in order, and its winner or -1."""

    rows: tuple[int, ...]
    winner: int = -1


Step = RoundRobin | BestPlaced | Knockout


@dataclass(frozen=True, eq=False)
class Matches:
    """A season's results and listed fixtures."""

    teams: np.ndarray
    """Home and away: shape (matches, 2)."""
    goals: np.ndarray
    """Home and away, or -1 for a fixture: shape (matches, 2)."""

    @property
    def played(self) -> np.ndarray:
        return self.goals[:, 0] >= 0


@dataclass(frozen=True, eq=False)
class Plan:
    """Everything about a competition but the teams' strengths."""

    teams: tuple[str, ...]
    steps: tuple[Step, ...]
    matches: Matches
    deductions: np.ndarray
    """Points taken from each team, in the first table that it plays in."""
    zones: Mapping[str, tuple[Slot, ...]] = field(default_factory=dict)
    """Outcomes to count. A team is in a zone if it fills any of its slots."""
