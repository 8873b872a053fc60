"""From rules in words to the simulator's steps. A format that cannot be played is refused here."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches

from pitchcast.models.competition import (
    TABLE,
    TEAMS,
    BestPlaced,
    Knockout,
    RoundRobin,
    Slot,
    Step,
    losers_of,
)
from pitchcast.pipeline.config.competitions import StageRules
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.matches.competitions.allocation import read_allocation
from pitchcast.pipeline.matches.competitions.rules import Rules, is_table

_KEYS = {
    "table": {"teams", "groups", "meetings", "matches", "carry", "tie_breaks", "neutral", "hosts"},
    "pick of the best": {"best", "place", "allocation", "tie_breaks"},
    "knockout round": {"teams", "ties", "draw", "legs", "deciders", "neutral", "hosts"},
}
_PLACES = re.compile(r"(\d+)(?: ?[-\u2013] ?(\d+))?|last(?: (\d+))?")
_VERSUS = re.compile(r"\s+vs?\.?\s+")


@dataclass(frozen=True)
class SeasonLayout:
    """A format with its teams numbered, before any match is looked at."""

    teams: tuple[str, ...]
    steps: tuple[Step, ...]
    zones: Mapping[str, tuple[Slot, ...]]
    """`title` comes first."""

    @property
    def has_table(self) -> bool:
        """Whether all teams share one table."""
        return self.steps[0].name == TABLE

    @property
    def is_tournament(self) -> bool:
        """Whether the title is won anywhere but in that table."""
        return self.zones["title"][0].source != TABLE


def named_teams(rules: Rules) -> list[str]:
    """The teams that the format names. Empty where they come from the matches."""
    stages = rules.stages or {}
    names: list[str] = []
    for number, stage in enumerate(stages.values()):
        groups = stage.groups.values() if isinstance(stage.groups, dict) else []
        entries = [*stage.teams, *(team for group in groups for team in group)]
        entries += [side for tie in stage.ties for side in _VERSUS.split(tie.strip())]
        names += [entry for entry in entries if not number or not _is_like_place(entry, stages)]
        if is_table(stage):
            # Only a pure cup lets teams join later, with a bye.
            break
    return list(dict.fromkeys(names))


def lay_out(rules: Rules, teams: Mapping[str, str]) -> SeasonLayout:
    """Resolve the rules for `teams`, which maps each name as written to the data's spelling.

    Raises `SettingError`, with the config's key, if the format cannot be played.
    """
    reader = _Reader(rules, teams)
    for name, stage in (rules.stages or {}).items():
        with reader.reading(f"stages.{name}"):
            reader.add(name, stage)
    zones = {}
    last = reader.steps[-1]
    for name, entries in {"title": [], **rules.zones}.items():
        with reader.reading(f"zones.{name}" if entries else f"stages.{last.stage}"):
            zones[name] = reader.slots(entries) or reader.default_title()
            if name == "title" and len(zones[name]) != 1:
                raise ValueError(
                    f"this leaves {len(zones[name])} teams with the title. Add a round, or name "
                    "one place in zones.title"
                )
    return SeasonLayout(reader.teams, tuple(reader.steps), zones)


def _is_like_place(entry: str, stages: Mapping[str, StageRules]) -> bool:
    stem = re.sub(r" (\d+|losers)$", "", entry)
    return bool(get_close_matches(stem, list(stages), cutoff=0.8))


class _Reader:
    """Reads stages in order, and keeps the size of each list of teams that they fill."""

    def __init__(self, rules: Rules, teams: Mapping[str, str]) -> None:
        self._rules = rules
        self.teams = tuple(sorted(set(teams.values())))
        self._numbers = {written: self.teams.index(team) for written, team in teams.items()}
        self.steps: list[Step] = []
        self._sizes: dict[str, int] = {}
        self._groups: list[str] = []
        self._used: dict[bool, Counter[Slot]] = {False: Counter(), True: Counter()}
        self._allocated: dict[str, StageRules] = {}

    @contextmanager
    def reading(self, part: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            keys = self._rules.keys
            key = keys.get(part) or keys.get("stages") or part
            about = "" if key.endswith(part) or part in keys else f"in {part}, "
            raise SettingError(key, f"{about}{error}.") from None

    def add(self, name: str, stage: StageRules) -> None:
        kind = (
            "table" if is_table(stage) else "pick of the best" if stage.best else "knockout round"
        )
        given = stage.model_dump(exclude_defaults=True).keys()
        if strays := sorted(given - _KEYS[kind]):
            raise ValueError(f"this stage is a {kind}, which has no `{strays[0]}`. Remove that key")
        if is_table(stage):
            self._add_tables(name, stage)
        elif stage.best:
            self._add_best(name, stage, stage.best)
        else:
            self._add_round(name, stage)

    def default_title(self) -> tuple[Slot, ...]:
        last = self.steps[-1]
        if isinstance(last, RoundRobin):
            return tuple(Slot(step.name, 0) for step in self.steps if step.stage == last.stage)
        return self.slots([last.name])

    def slots(self, entries: Sequence[str]) -> tuple[Slot, ...]:
        return tuple(slot for entry in entries for slot in self._slots(entry.strip()))

    def _slots(self, entry: str) -> list[Slot]:
        source, _, places = entry.rpartition(" ")
        in_group = re.fullmatch(r"(\d+) ?(.+)", entry)
        if entry in self._sizes and entry not in self._groups:
            source, places = entry, f"1-{self._sizes[entry]}"
        elif TABLE in self._sizes and _PLACES.fullmatch(entry):
            source, places = TABLE, entry
        elif in_group and in_group[2] in self._groups:
            source, places = in_group[2], in_group[1]
        elif source not in self._sizes or not _PLACES.fullmatch(places):
            if entry in self._numbers and not self._groups and TABLE not in self._sizes:
                return [Slot(TEAMS, self._numbers[entry])]
            known = [f"1{name}" if name in self._groups else name for name in self._sizes]
            choices = ", ".join("1-2, last 3" if name == TABLE else name for name in known)
            raise ValueError(f"'{entry}' is no place in an earlier stage. Those are like {choices}")
        size, parts = self._sizes[source], _PLACES.findall(places)[0]
        first = int(parts[0]) if parts[0] else size + 1 - int(parts[2] or 1)
        last = int(parts[1] or first) if parts[0] else size
        if not 1 <= first <= last <= size:
            raise ValueError(f"there is no '{entry}', since the places run from 1 to {size}")
        return [Slot(source, place) for place in range(first - 1, last)]

    def _enter(self, slots: tuple[Slot, ...], *, is_split: bool = False) -> tuple[Slot, ...]:
        """Nobody goes on twice, although a place decided after a split may lead to a play-off."""
        self._used[is_split].update(slots)
        for slot in slots:
            if self._used[is_split][slot] > 1:
                where = "the table" if slot.source == TABLE else slot.source
                who = self.teams[slot.place] if slot.source == TEAMS else None
                raise ValueError(
                    f"{who or f'place {slot.place + 1} of {where}'} is entered twice. Keep one"
                )
        return slots

    def _fills(self, name: str, size: int) -> None:
        if name in self._sizes:
            raise ValueError(f"the name '{name}' is used twice. Rename one")
        self._sizes[name] = size

    def _venue(self, stage: StageRules) -> tuple[bool, tuple[int, ...]]:
        hosts = self._rules.hosts if stage.hosts is None else stage.hosts
        if strangers := [host for host in hosts if host not in self._numbers]:
            raise ValueError(f"the host '{strangers[0]}' is not one of the teams. Correct it")
        neutral = self._rules.neutral if stage.neutral is None else stage.neutral
        return neutral, tuple(self._numbers[host] for host in hosts)

    def _add_tables(self, name: str, stage: StageRules) -> None:
        if isinstance(stage.groups, int):
            raise ValueError("the matches have no `group` column. List each group's teams")
        if stage.groups and (stage.teams or stage.carry):
            raise ValueError("`groups` cannot be combined with `teams` or `carry`. Keep one")
        if stage.matches and (self.steps or stage.meetings is not None):
            raise ValueError("`matches` is for a first stage with no `meetings`. Keep one")
        is_whole = not self.steps and not stage.groups
        written = stage.groups or {TABLE if is_whole or stage.carry else name: stage.teams}
        tables = {table: self.slots(entries) for table, entries in written.items()}
        if is_whole:
            self._enter(tables[TABLE], is_split=True)
            tables = {TABLE: tuple(Slot(TEAMS, team) for team in range(len(self.teams)))}
        neutral, hosts = self._venue(stage)
        for table, entrants in tables.items():
            if len(entrants) < 2:
                raise ValueError(f"a table needs two teams or more, and has {len(entrants)}")
            if not stage.carry:
                self._fills(table, len(entrants))
            elif any(slot.source != TABLE for slot in entrants):
                raise ValueError("`carry` needs `teams` to be places in the table, such as 1-6")
            step = RoundRobin(
                name=table,
                stage=name,
                entrants=self._enter(entrants, is_split=bool(stage.carry)),
                meetings=1 if stage.meetings is None else stage.meetings,
                matches=stage.matches,
                tie_breaks=tuple(stage.tie_breaks or self._rules.tie_breaks),
                points_for_win=self._rules.points_for_win,
                carry=stage.carry,
                neutral=neutral,
                hosts=hosts,
            )
            self.steps.append(step)
        self._groups += stage.groups

    def _add_best(self, name: str, stage: StageRules, count: int) -> None:
        tables = [step for step in self.steps if step.name in self._groups]
        groups = [step.name for step in tables if step.stage == tables[-1].stage]
        if count >= len(groups):
            raise ValueError(f"the best {count} are picked from only {len(groups)} groups")
        entrants = self._enter(self.slots([f"{stage.place} {group}" for group in groups]))
        # These teams have not met.
        usual = [each for each in self._rules.tie_breaks if not each.startswith("head_to_head")]
        order = tuple(stage.tie_breaks or usual)
        self.steps.append(
            BestPlaced(name=name, stage=name, entrants=entrants, count=count, tie_breaks=order)
        )
        self._fills(name, count)
        if stage.allocation:
            self._allocated[name] = stage

    def _add_round(self, name: str, stage: StageRules) -> None:
        entrants = self._enter(self._paired(stage))
        if len(entrants) % 2 or not entrants:
            raise ValueError(
                f"a knockout round needs an even number of teams, and has {len(entrants)}. "
                "Name them in `teams` or `ties`, and let any with a bye join a later round"
            )
        if "away_goals" in stage.deciders and stage.legs == 1:
            raise ValueError("away goals need `legs: 2`")
        pots = [entrants] if stage.draw is True else list(map(self.slots, stage.draw or []))
        if not {slot for pot in pots for slot in pot} <= {*entrants}:
            raise ValueError("`draw` holds a place that is not in this round. Remove it")
        neutral, hosts = self._venue(stage)
        step = Knockout(
            name=name,
            stage=name,
            entrants=entrants,
            draws=tuple(tuple(map(entrants.index, pot)) for pot in pots),
            legs=stage.legs,
            deciders=tuple(stage.deciders),
            neutral=neutral,
            hosts=hosts,
        )
        for number, best in enumerate(self.steps):
            if isinstance(best, BestPlaced) and Slot(best.name, 0) in entrants:
                path = self._allocated.get(best.name, stage).allocation
                allocation = read_allocation(path, best, entrants) if path else {}
                self.steps[number] = replace(best, allocation=allocation)
        self.steps.append(step)
        self._fills(name, len(entrants) // 2)
        self._fills(losers_of(name), len(entrants) // 2)

    def _paired(self, stage: StageRules) -> tuple[Slot, ...]:
        if stage.teams and stage.ties:
            raise ValueError("`teams` and `ties` both say who plays. Keep one")
        if not stage.ties:
            earlier = [step.name for step in self.steps[-1:] if isinstance(step, Knockout)]
            return self.slots(stage.teams or earlier)
        entrants: list[Slot] = []
        for tie in stage.ties:
            if len(sides := _VERSUS.split(tie.strip())) != 2:
                raise ValueError(f"'{tie}' is no pairing. Write one like 1A v 2B")
            for side in sides:
                # A side such as `thirds` is the next of those teams that has no tie yet.
                choices = self.slots([side])
                entrants.append(next((s for s in choices if s not in entrants), choices[0]))
        return tuple(entrants)
