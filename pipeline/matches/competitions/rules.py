"""The rules of one season of a competition, from the shipped files and a config."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from pitchcast.models.competition import TieBreak
from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.config.competitions import CompetitionRules, Deduction, StageRules
from pitchcast.pipeline.config.forecasting import SeasonSettings
from pitchcast.pipeline.matches.clubs import name_key
from pitchcast.pipeline.matches.leagues import UNNAMED, describe, league_code

FOLDER = Path(__file__).parent
# Every forecast reads these files, and the compiled loader is ten times as fast.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Rules:
    """What applies to one season. The fields are those of `CompetitionRules`."""

    name: str
    starts: date | None = None
    ends: date | None = None
    stages: Mapping[str, StageRules] | None = None
    """None where nothing is known of the competition, and empty where it cannot be simulated."""
    tie_breaks: Sequence[TieBreak] = ("goal_difference", "goals_for", "head_to_head")
    points_for_win: int = 3
    neutral: bool = False
    hosts: Sequence[str] = ()
    zones: Mapping[str, Sequence[str]] = field(default_factory=dict)
    top_places: int = 4
    deductions: Sequence[Deduction] = ()
    notes: Sequence[str] = ()
    unverified: frozenset[str] = frozenset({"tie_breaks"})
    """`tie_breaks`, and stages and zones as `stages.NAME` and `zones.NAME`."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The config's key for each of those parts that a user set."""

    def amended(self, entry: CompetitionRules, today: date, key: str = "") -> "Rules":
        """These rules with an `entry` laid over them. `key` is where a user wrote it."""
        given = {name: value for name, value in entry if value is not None}
        for name in ("seasons", "known_from", "zones", "deductions", "unverified"):
            given.pop(name, None)
        parts = [*given.keys() & {"tie_breaks", "hosts", "stages"}]
        parts += [f"stages.{name}" for name in entry.stages or {}]
        parts += [f"zones.{name}" for name in entry.zones]
        marked = {part for part in parts if {*part.split(".", 1)} & {*entry.unverified}}
        zones = {name: places for name, places in {**self.zones, **entry.zones}.items() if places}
        keys = {part: f"{key}.{part}" for part in parts}
        keys |= {f"deductions.{each.team}": f"{key}.deductions" for each in entry.deductions}
        return replace(
            self,
            **given,
            zones=zones,
            deductions=[*self.deductions, *(d for d in entry.deductions if d.date <= today)],
            unverified=self.unverified - {*parts} | marked,
            keys={**self.keys, **(keys if key else {})},
        )


def rules_of(
    competition: str,
    season: str,
    today: date,
    own: Mapping[str, Sequence[CompetitionRules]] | None = None,
) -> Rules:
    """The rules of `season` as known on `today`: the shipped ones, then the config's `own`."""
    entries = [("", entry) for entry in _shipped(_identity(competition))]
    entries += own_entries(competition, own or {})
    rules = Rules(describe(competition).name)
    for key, entry in entries:
        is_for_season = not entry.seasons or season in SeasonSpan.parse(entry.seasons)
        if is_for_season and (entry.known_from or today) <= today:
            rules = rules.amended(entry, today, key)
    return rules


def own_entries(
    competition: str, own: Mapping[str, Sequence[CompetitionRules]]
) -> list[tuple[str, CompetitionRules]]:
    """A config's entries for a competition, each with its key."""
    return [
        (f"competitions.{name}{f'.{number}' * (len(editions) > 1)}", entry)
        for name, editions in own.items()
        if _identity(name) == _identity(competition) or (competition == UNNAMED and len(own) == 1)
        for number, entry in enumerate(editions)
    ]


def with_settings(rules: Rules, settings: SeasonSettings) -> Rules:
    """The rules with the shorthands of the config's `season` section applied."""
    entry: dict[str, Any] = {"top_places": settings.top_places, "tie_breaks": settings.tie_breaks}
    stages = dict(rules.stages or {})
    if settings.rounds:
        # A league's play-offs can follow any round robin, but its split cannot.
        is_league = bool(stages) and next(iter(stages.values())).meetings
        play_offs = {name: s for name, s in stages.items() if is_league and not is_table(s)}
        stages = {"league": StageRules(meetings=settings.rounds), **play_offs}
        rules = replace(rules, unverified=rules.unverified - {"stages.league"})
    if settings.tie_breaks is not None:
        stages = {name: s.model_copy(update={"tie_breaks": None}) for name, s in stages.items()}
    if (down := settings.relegation_places) is not None:
        # The play-off lay above the old line.
        entry["zones"] = {"relegation": f"last {down}" if down else None}
        entry["zones"]["relegation_play_off"] = None
    rules = rules.amended(CompetitionRules(**entry), date.max)
    typed = {"zones.relegation": "season.relegation_places"} if down else {}
    return replace(rules, stages=stages or rules.stages, keys={**rules.keys, **typed})


def is_table(stage: StageRules) -> bool:
    return bool(stage.meetings is not None or stage.matches or stage.groups or stage.carry)


def _identity(competition: str) -> str:
    return name_key(league_code(competition))


@cache
def _shipped(identity: str) -> list[CompetitionRules]:
    return [CompetitionRules.model_validate(entry) for entry in shipped_entries().get(identity, [])]


@cache
def shipped_entries() -> dict[str, list[dict[str, Any]]]:
    """The shipped files' entries, unchecked, by competition."""
    entries: dict[str, list[dict[str, Any]]] = {}
    for path in sorted(FOLDER.glob("*.yaml")):
        for name, editions in yaml.load(path.read_bytes(), _LOADER).items():
            entries.setdefault(_identity(name), []).extend(editions)
    return entries
