"""Several leagues' results as one report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from pitchcast.pipeline.report.content import Section, Table
from pitchcast.pipeline.stages.context import Run


def with_league(frame: pd.DataFrame, league: str) -> pd.DataFrame:
    if "league" in frame or not league:
        return frame
    return frame.assign(league=league)[["league", *frame.columns]]


def gather_leagues(whole: Run, parts: Sequence[Run]) -> None:
    """Add what each league published to the whole run, under a summary if there are several."""
    for name in dict.fromkeys(name for part in parts for name in part.exports):
        frames = [with_league(p.exports[name], p.league) for p in parts if name in p.exports]
        whole.exports[name] = pd.concat(frames, ignore_index=True)
    for part in parts:
        for name, seconds in part.seconds.items():
            whole.seconds[name] = whole.seconds.get(name, 0) + seconds
    if len(whole.config.leagues) == 1 or "matches" not in whole.config.stages:
        whole.sections += parts[0].sections
        whole.facts |= parts[0].facts
        return
    sections = [replace(each, league=part.league) for part in parts for each in part.sections]
    whole.sections += [*_summary(sections), *sections]
    whole.facts["leagues"] = {part.league: part.facts for part in parts}
    whole.facts["device"] = max(part.facts.get("device", "cpu") for part in parts)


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
            tables.append(
                replace(
                    parts[0], name=f"summary_{name}", frame=rows, in_terminal=True, page_rows=200
                )
            )
    return [Section("All leagues", tables, order=0)] if tables else []
