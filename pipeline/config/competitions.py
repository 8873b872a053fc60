"""The vocabulary of competitions' rules, in users' configs and in the shipped files."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictInt

from pitchcast.models.competition import Carry, Decider, TieBreak
from pitchcast.pipeline.config.base import Count, Seasons, Settings


def _as_texts(given: Any) -> Any:
    """One value stands for a list of it, and YAML reads a single place as a number."""
    values = given if isinstance(given, list) else [given]
    return [str(value) if type(value) is int else value for value in values]


Entries = Annotated[list[str], BeforeValidator(_as_texts), Field(max_length=512)]
"""Teams' names, or places such as `1-6`, `last 3`, `2B` and `semi_finals losers`."""


class StageRules(Settings):
    """A table (with `meetings`, `matches` or `groups`), a pick of the `best`, or else a round of
    knockout ties."""

    teams: Entries = []
    """Who takes part. By default, every team in a first table, and the last round's winners in a
    knockout round, where neighbours meet."""
    groups: dict[str, Entries] | Annotated[Count, Field(le=26)] = {}
    """Each group's teams, or the number of groups, lettered from A, in the `group` column."""
    meetings: Annotated[StrictInt, Field(ge=0, le=12)] | None = None
    """How often each pair in a table meets. In groups the default is once."""
    matches: Count | None = None
    """In a league phase, how many matches each team plays. They come from a fixture list."""
    carry: Carry | None = None
    """After a split, the points that teams keep. The stage then decides those places."""
    best: Count | None = None
    """How many of the teams that finish in `place` in their groups go on."""
    place: Count = 3
    """The place that `best` picks from."""
    allocation: Path | None = None
    """A CSV file that says whom the `best` meet, by which groups they come from."""
    ties: Entries = []
    """A round's pairings, such as `1A v 2B`. The first side hosts the only or the second leg."""
    draw: bool | list[Entries] = False
    """Draw the pairings by lot, or only shuffle the places within each of these lists."""
    legs: Literal[1, 2] = 1
    """The matches in each tie."""
    deciders: list[Decider] = ["extra_time", "penalties"]
    """What settles a level tie, in order."""
    tie_breaks: list[TieBreak] | None = None
    """As the competition's, by default."""
    neutral: bool | None = None
    """As the competition's, by default."""
    hosts: Entries | None = None
    """As the competition's, by default."""


class Deduction(Settings):
    """Points taken from a team."""

    team: str
    """The team."""
    points: Annotated[StrictInt, Field(ge=-999, le=999)]
    """The points taken. A negative number gives points back."""
    date: date
    """The day from which it counts."""
    unverified: Literal["date", "all"] | None = None
    """What no source confirmed."""


class CompetitionRules(Settings):
    """Rules of a competition. They replace those of earlier entries and of the shipped files."""

    seasons: Seasons | None = None
    """The seasons that this entry is for. By default, all."""
    known_from: date | None = None
    """The day from which it applies, for a rule that changed during a season."""
    name: str | None = None
    """The name that reports print."""
    starts: date | None = None
    """The first day. Pairings that no list holds are forecast for no earlier day."""
    ends: date | None = None
    """The last day, up to which strengths drift."""
    stages: dict[str, StageRules] | None = None
    """The format: each stage by name, in order. With none, the season is not simulated."""
    tie_breaks: list[TieBreak] | None = None
    """What separates teams level on points, in order. Lots are drawn last."""
    points_for_win: Annotated[Count, Field(le=9)] | None = None
    """3 by default. A draw earns 1."""
    neutral: bool | None = None
    """Whether matches that no list holds are on neutral ground."""
    hosts: Entries | None = None
    """Teams that are at home even so."""
    zones: dict[str, Entries | None] = {}
    """Outcomes to give a chance for, and their places. Null removes one."""
    top_places: Count | None = None
    """The places that `p_top` counts."""
    deductions: list[Deduction] = []
    """Added to those of earlier entries."""
    notes: list[str] | None = None
    """Rules that the simulation leaves out, for the report."""
    unverified: list[str] = []
    """The keys, stages and zones of this entry that no source confirmed."""


Editions = Annotated[
    list[CompetitionRules], BeforeValidator(lambda each: each if isinstance(each, list) else [each])
]
