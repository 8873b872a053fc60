"""What was read, in small tables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from pitchcast.pipeline.matches.findings import Note
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.matches.statistics import statistics_in

_MARKETS = {"odds": "odds_home", "closing odds": "closing_home", "forecasts": "p_home"}


def overview(matches: pd.DataFrame) -> pd.DataFrame:
    """For each league: its seasons, its size, and what else is known of how many results."""
    columns = {name: f"home_{name}" for name in statistics_in(matches.columns)} | _MARKETS
    rows = []
    for league, games in matches.groupby("league"):
        results = games[is_played(games)]
        counts = results.count()
        known = [
            name if count == len(results) else f"{name} ({count:,})"
            for name, column in columns.items()
            if (count := counts.get(column, 0))
        ]
        seasons = sorted({games["season"].min(), games["season"].max()})
        rows.append(
            {
                "league": league,
                "seasons": " to ".join(seasons),
                "results": len(results),
                "fixtures": len(games) - len(results),
                "clubs": len({*games["home_team"].unique(), *games["away_team"].unique()}),
                "last_result": f"{results['date'].max():%Y-%m-%d}" if len(results) else "",
                "also_known": ", ".join(known),
            }
        )
    return pd.DataFrame(rows)


def columns_table(headers: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    """Each of our columns, and what the files call it. `headers` has a mapping for each file."""
    called: dict[str, dict[str, None]] = {}
    for mapping in headers.values():
        for ours, theirs in mapping.items():
            called.setdefault(ours, {})[theirs] = None
    rows = [(ours, ", ".join(theirs)) for ours, theirs in called.items()]
    return pd.DataFrame(rows, columns=["column", "read_from"])


def notes_table(notes: Sequence[Note]) -> pd.DataFrame:
    return pd.DataFrame(
        [(note.action, note.reason, note.count, "; ".join(_cases(note))) for note in notes],
        columns=["action", "what", "count", "cases"],
    )


def describe_note(note: Note) -> str:
    shown = _cases(note)
    more = ["..."] if note.count > len(shown) else []
    heading = f"{note.action.capitalize()}: {note.reason} ({note.count:,})"
    return "\n  ".join([heading, *shown, *more])


def _cases(note: Note) -> Sequence[str]:
    """The cases worth showing. Where nothing is lost, a few stand for all."""
    return note.examples[:3] if note.action in ("merged", "ignored", "converted") else note.examples
