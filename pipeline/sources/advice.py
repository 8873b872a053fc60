"""The `columns:` line that would make a table readable, guessed from what its cells hold."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import combinations

import numpy as np

from pitchcast.pipeline.matches.findings import quoted
from pitchcast.pipeline.matches.schema import GOALS
from pitchcast.pipeline.sources.cells import Cells
from pitchcast.pipeline.sources.dates import UnclearDatesError, parse_dates
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.layouts import Columns
from pitchcast.pipeline.sources.scores import leading_pair

_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 60
_UNKNOWN = "YOUR NAME"


def missing_columns(cells: Cells, columns: Columns) -> str:
    """Why a table cannot be read, and what to do."""
    header = f"Its header is {', '.join(map(quoted, cells.header[:15]))}."
    keys = set(map(column_key, cells.header))
    if "opponent" in keys and "home_team" in columns.missing():
        lacking = "venue" if "venue" not in columns.named else "team"
        what = {"venue": "says Home, Away or Neutral", "team": "names the row's own club"}[lacking]
        return (
            f"{cells.name} has a row for each team, but no column that {what}. {header} Add one "
            f"called {lacking}, or name it in the config: {_line({lacking: _UNKNOWN})}"
        )
    guesses = _guesses(cells, columns)
    mapping = {name: guesses.get(name, _UNKNOWN) for name in columns.missing()}
    if not columns.has_goals():
        mapping |= {name: guesses[name] for name in ("score", *GOALS) if name in guesses}
    return (
        f"{cells.name} has no column for {', '.join(columns.missing())}. {header} Rename the "
        f"columns, or name them in the config: {_line(mapping)}"
    )


def missing_goals(cells: Cells, columns: Columns) -> tuple[str, bool]:
    """What to say if a table's past matches find no score, and whether it seems to have some."""
    guesses = _guesses(cells, columns)
    mapping = {name: guesses[name] for name in ("score", *GOALS) if name in guesses}
    taken = ", ".join(f"{quoted(cells.header[at])} as {ours}" for ours, at in columns.named.items())
    unused = [name for at, name in enumerate(cells.header) if at not in columns.used()]
    ignored = f", and ignored {', '.join(map(quoted, unused[:30]))}" if unused else ""
    return (
        f"{cells.name} has past matches, but we found no goals. We read {taken}{ignored}. Name "
        f"the goals in the config: {_line(mapping or dict.fromkeys(GOALS, _UNKNOWN))}",
        bool(mapping),
    )


def _line(mapping: dict[str, str]) -> str:
    entries = (f"{ours}: {_as_yaml(theirs)}" for ours, theirs in mapping.items())
    return f"matches: {{columns: {{{', '.join(entries)}}}}}"


def _as_yaml(name: str) -> str:
    return name if name == _UNKNOWN else json.dumps(name, ensure_ascii=False)


def _guesses(cells: Cells, columns: Columns) -> dict[str, str]:
    sample = cells.take(np.arange(len(cells)) < _SAMPLE_ROWS)
    used = columns.used()
    free = [at for at, name in enumerate(cells.header) if name and at not in used]
    seen = {at: values for at in free[:_SAMPLE_COLUMNS] if (values := sample.distinct(at))}
    found = {
        "date": [at for at, values in seen.items() if _are_dates(values)][:1],
        "score": [at for at in seen if all(leading_pair(cell)[0] >= 0 for cell in seen[at])][:1],
    }
    small = [at for at in seen if all(re.fullmatch(r"1?\d(\.0)?", cell) for cell in seen[at])]
    goals = [at for at in small if np.nanmean(sample.numbers(at)[0]) < 4]
    if len(goals) >= 2 and not found["score"]:
        home, away = min(combinations(goals, 2), key=lambda both: both[1] - both[0])
        found |= {"home_goals": [home], "away_goals": [away]}
    wordy = [at for at in seen if re.search(r"[^\W\d]", min(seen[at])) and at not in found["date"]]
    # The two columns of clubs are those with the most names in common.
    if pairs := list(combinations(wordy, 2)):
        home, away = max(pairs, key=lambda both: len(seen[both[0]] & seen[both[1]]))
        found |= {"home_team": [home], "away_team": [away]}
    return {name: cells.header[places[0]] for name, places in found.items() if places}


def _are_dates(values: Iterable[str]) -> bool:
    with suppress(UnclearDatesError):
        return not np.isnat(parse_dates(sorted(values), order="day_first")).any()
    return False
