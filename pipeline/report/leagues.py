"""Several leagues' results as one report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from pitchcast.pipeline.report.content import Content, Section, Table


def with_league(frame: pd.DataFrame, league: str) -> pd.DataFrame:
    if "league" in frame or not league:
        return frame
    return frame.assign(league=league)[["league", *frame.columns]]


def gather_leagues(parts: Mapping[str, Content], *, several: bool) -> Content:
    """The leagues' content as one, under a summary if the run asked for `several`."""
    frames = defaultdict(list)
    for league, part in parts.items():
        for name, frame in part.exports.items():
            frames[name].append(with_league(frame, league))
    exports = {name: pd.concat(each, ignore_index=True) for name, each in frames.items()}
    if not several:
        return replace(next(iter(parts.values())), exports=exports)
    sections = [replace(s, league=league) for league, part in parts.items() for s in part.sections]
    facts = {
        "leagues": {league: part.facts for league, part in parts.items()},
        "device": max(part.facts.get("device", "cpu") for part in parts.values()),
    }
    return Content([*_summary(sections), *sections], exports, facts)


def tables_in(sections: Iterable[Section]) -> dict[str, pd.DataFrame]:
    """Each table by name, with the leagues' rows one after another."""
    return {
        name: pd.concat([table.frame for table in tables], ignore_index=True)
        for name, tables in _by_name(sections).items()
    }


def _by_name(sections: Iterable[Section]) -> dict[str, list[Table]]:
    found = defaultdict(list)
    for section in sections:
        for item in section.items:
            if isinstance(item, Table):
                found[item.name].append(
                    replace(item, frame=with_league(item.frame, section.league))
                )
    return found


def _summary(sections: Sequence[Section]) -> list[Section]:
    tables = []
    for name, parts in _by_name(sections).items():
        if count := parts[0].summary_rows:
            rows = pd.concat([part.frame.head(count) for part in parts], ignore_index=True)
            # Leagues have different zones, and so different columns.
            formats = {column: spec for part in parts for column, spec in part.formats.items()}
            summary = replace(parts[0], name=f"summary_{name}", frame=rows, formats=formats)
            tables.append(replace(summary, in_terminal=True, page_rows=200))
    return [Section("All leagues", tables, order=0)] if tables else []
