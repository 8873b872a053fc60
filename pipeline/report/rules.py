"""A competition's rules, in words."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pitchcast.pipeline.config.competitions import StageRules
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import label
from pitchcast.pipeline.matches.competitions.rules import Rules, is_table
from pitchcast.pipeline.report.content import Table

_TIMES = {1: "once", 2: "twice"}
_CARRIED = {
    "all": "Points are kept",
    "half_up": "Points are halved and rounded up",
    "half_down": "Points are halved and rounded down",
    "none": "Points start from zero",
}
_WORDS = {
    "goals_for": "goals scored",
    "head_to_head_repeated": "head to head (repeated among those still level)",
    "opponents": "opponents' records",
    "better_placed": "the better place in the table",
}


def rules_table(schedule: Schedule) -> Table:
    frame = pd.DataFrame(_rows(schedule), columns=["part", "rule", "unverified"])
    note = "Change any of them with the competitions key of the config."
    if frame["unverified"].any():
        note = f"No source confirmed the rules that are marked unverified. {note}"
    return Table("rules", "The rules that were used", frame, note)


def _rows(schedule: Schedule) -> Iterator[tuple[str, str, str]]:
    rules = schedule.rules

    def mark(part: str) -> str:
        return "unverified" if part in rules.unverified else ""

    stages = rules.stages or {}
    for name, stage in stages.items():
        yield label(name), _stage(stage, rules), mark(f"stages.{name}")
    if any(map(is_table, stages.values())):
        order = f"A win earns {rules.points_for_win} points. {_ties(rules.tie_breaks)}"
        yield "Ranking", order, mark("tie_breaks")
    for name, places in rules.zones.items():
        if (name, places) != ("title", ["1"]):
            yield label(name), f"{_places(places, rules)}.", mark(f"zones.{name}")
    for team, points, day, doubt in schedule.deductions.itertuples(index=False):
        change = f"{'lose' if points >= 0 else 'get back'} {abs(points)} points"
        since = f"from {day}" if pd.notna(day) else "as the config says"
        doubts = {"date": "date unverified", "all": "unverified"}
        yield "Deduction", f"{team} {change}, {since}.", doubts.get(doubt, "")
    for note in rules.notes:
        yield "Note", note, ""


def _stage(stage: StageRules, rules: Rules) -> str:
    if stage.best:
        parts = [f"The best {stage.best} teams in place {stage.place} of their groups go on"]
    elif is_table(stage):
        parts = [_places(stage.teams, rules)] if stage.carry else []
        groups = stage.groups if isinstance(stage.groups, int) else len(stage.groups)
        parts += [f"{groups} groups"] if groups else []
        meetings = 1 if stage.meetings is None else stage.meetings
        parts.append(
            f"Each team plays {stage.matches} matches"
            if stage.matches
            else f"Each pair meets {_TIMES.get(meetings, f'{meetings} times')}"
        )
        parts += [_CARRIED[stage.carry]] if stage.carry else []
    else:
        parts = [", ".join(stage.ties).replace("_", " ")] if stage.ties else []
        parts += [_places(stage.teams, rules)] if stage.teams else []
        parts += ["An open draw" if stage.draw is True else "A seeded draw"] if stage.draw else []
        parts.append(
            f"{'Two legs' if stage.legs == 2 else 'One match'}, then {_words(stage.deciders)}"
        )
    if not stage.best and (rules.neutral if stage.neutral is None else stage.neutral):
        hosts = rules.hosts if stage.hosts is None else stage.hosts
        parts.append("Neutral ground" + (f", except for {', '.join(hosts)}" if hosts else ""))
    return ". ".join(parts) + "." + (f" {_ties(stage.tie_breaks)}" if stage.tie_breaks else "")


def _places(entries: Sequence[str], rules: Rules) -> str:
    def named(entry: str) -> str:
        if entry in (rules.stages or {}):
            return f"the winners of the {label(entry).lower()}"
        if entry.replace("-", "").isdigit():
            return f"place{'s' * ('-' in entry)} {entry.replace('-', ' to ')}"
        return entry.replace("_", " ").replace("last", "the last")

    text = ", ".join(map(named, entries))
    return text[:1].upper() + text[1:]


def _ties(tie_breaks: Sequence[str]) -> str:
    return f"Level teams are ranked by {_words([*tie_breaks, 'lot'])}."


def _words(names: Sequence[str]) -> str:
    return ", ".join(_WORDS.get(name, name.replace("_", " ")) for name in names) or "lots"
