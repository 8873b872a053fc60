"""Users' own players tables, in any format that the match reader takes."""

import re
from collections.abc import Callable, Mapping
from itertools import islice

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.sources import DateOrder
from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.matches.clubs import canonical_club, name_key, tidy_name
from pitchcast.pipeline.matches.findings import Findings, Note, quoted
from pitchcast.pipeline.sources.cells import Cells
from pitchcast.pipeline.sources.dates import UnclearDatesError, parse_dates
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.headers import Recogniser, column_key
from pitchcast.pipeline.sources.numbers import BLANKS, parse_numbers
from pitchcast.pipeline.sources.players.schema import COLUMNS, NUMBERS, players_table
from pitchcast.pipeline.sources.tabular import parse_tables, split_at_headers

_SYNONYMS = {
    "club": "team",
    "playerid": "player",
    "playername": "name",
    "pos": "position",
    "starter": "started",
    "min": "minutes",
    "mins": "minutes",
    "minutesplayed": "minutes",
    "marketvalue": "price",
}
_POSITIONS = {
    **dict.fromkeys(["G", "GKP", "GOALKEEPER", "KEEPER"], "GK"),
    **dict.fromkeys(["D", "DEF", "DEFENDER"], "DF"),
    **dict.fromkeys(["M", "MID", "MIDFIELDER"], "MF"),
    **dict.fromkeys(["F", "FWD", "FORWARD"], "FW"),
}
_FLAGS = {"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}
_MOST = {"availability": 100, "started": 1, "minutes": 150, "red_cards": 1, "xg": 10, "xa": 10}
_EXPECTED = {
    "availability": "a chance from 0 to 1, or a percentage",
    "started": "1 or 0, or yes or no",
}


def read_players_file(
    document: Document,
    columns: Mapping[str, str],
    aliases: Mapping[str, str],
    date_order: DateOrder | None,
    encoding: str | None,
) -> tuple[pd.DataFrame, list[Note]]:
    """The file's rows as a players table. `player` is NaN in a file that has only names."""
    names = {column_key(name): name for name in COLUMNS} | _SYNONYMS
    names = {key: ours for key, ours in names.items() if ours not in columns}
    names |= {column_key(theirs): ours for ours, theirs in columns.items()}
    findings, parts, refusals = Findings(), [], []
    for table in _tables(document, names.__contains__, encoding):
        try:
            positions = _positions(table, names, columns)
        except InputError as error:
            refusals.append(error)
        else:
            parts.append(_rows(table, positions, aliases, date_order, findings))
    if not parts:
        raise refusals[0]
    findings.note("warning", "sheets that hold no players table", map(str, refusals))
    findings.raise_problems()
    return pd.concat(parts, ignore_index=True), findings.notes


def _tables(document: Document, recognises: Recogniser, encoding: str | None) -> list[Cells]:
    if document.cells is not None:
        return [document.cells]
    sheets = parse_tables(document.content, document.name, recognises, encoding)
    return [Cells.of_table(part) for one in sheets for part in split_at_headers(one, recognises)]


def _positions(
    table: Cells, names: Mapping[str, str], renamed: Mapping[str, str]
) -> dict[str, int]:
    positions: dict[str, int] = {}
    for position, cell in enumerate(table.header):
        ours = names.get(column_key(cell))
        if ours and positions.setdefault(ours, position) != position:
            raise InputError(
                f"{table.name}: {quoted(table.header[positions[ours]])} and {quoted(cell)} could "
                f"both be the column {ours}. Set players: {{columns: {{{ours}: THE RIGHT ONE}}}}."
            )
    for needed in (["date"], ["team"], ["player", "name"]):
        if positions.keys().isdisjoint(needed):
            wanted = renamed.get(needed[-1], needed[-1])
            raise InputError(
                f"{table.name} is not a players table: it has no column {' or '.join(needed)}. "
                f"{suggestion(wanted, table.header)} If yours has another name, set "
                f"players: {{columns: {{{needed[-1]}: YOUR NAME}}}}."
            )
    if positions.keys().isdisjoint(["availability", "selected", "started", "minutes"]):
        raise InputError(
            f"{table.name} says nothing of who plays. It needs a column availability, started "
            "or minutes."
        )
    return positions


def _rows(
    table: Cells,
    positions: Mapping[str, int],
    aliases: Mapping[str, str],
    date_order: DateOrder | None,
    findings: Findings,
) -> pd.DataFrame:
    def refuse(name: str, is_wrong: np.ndarray | pd.Series, explanation: str) -> None:
        findings.problem(explanation, table.cite(positions[name], np.flatnonzero(is_wrong)))

    spellings: dict[str, str] = {}

    def one_spelling(cell: str) -> str:
        club = canonical_club(cell, aliases)
        return spellings.setdefault(name_key(club), club)

    tidiers: dict[str, Callable[[str], str]] = {
        **dict.fromkeys(["home_team", "away_team", "team"], one_spelling),
        # A spreadsheet writes 1801 as 1801.0 in a column that has a blank.
        "player": lambda cell: re.sub(r"^(\d+)[.,]0$", r"\1", tidy_name(cell)),
        "name": tidy_name,
        "position": lambda cell: _POSITIONS.get(key := column_key(cell).upper(), key),
    }
    found: dict[str, np.ndarray] = {}
    explanation = "A row has more cells than the header. Put quotes around a cell with a comma:"
    refuse("team", table.too_long, explanation)
    for name, position in positions.items():
        # Each distinct cell is read once.
        codes, distinct = pd.factorize(np.array(table.text(position), dtype=object))
        cells = ["" if cell.casefold() in BLANKS else cell for cell in distinct]
        if name in tidiers:
            values = np.array([tidiers[name](cell) or None for cell in cells], dtype=object)
        elif name in NUMBERS:
            is_text = not isinstance(table.columns[position], np.ndarray)
            values, is_wrong = _numbers(name, cells, table.thousands if is_text else "")
            most = f" and at most {_MOST[name]}" if name in _MOST else ""
            expected = _EXPECTED.get(name, f"a number of at least 0{most}")
            refuse(name, is_wrong[codes], f"{name} should be {expected}:")
        else:
            try:
                values = parse_dates(cells, order=date_order, epoch=table.epoch)
            except UnclearDatesError as error:
                where = next(table.cite(positions[name], [int((codes == error.position).argmax())]))
                raise InputError(f"{where}. {error}") from error
            is_needed = np.array([bool(cell) or name == "date" for cell in cells], dtype=bool)
            is_wrong = np.isnat(values) & is_needed
            refuse(name, is_wrong[codes], f"{name} should be a date, such as 2024-08-17:")
        found[name] = values[codes]

    rows = players_table(pd.DataFrame(found))
    who = "player" if "player" in positions else "name"
    identity = rows["player"].fillna(rows["name"])
    refuse(who, identity.isna(), "A row names no player:")
    refuse("team", rows["team"].isna(), "A row names no club:")
    clubs = rows[["home_team", "away_team"]]
    is_stranger = clubs.notna().all(axis=1) & clubs.ne(rows["team"], axis=0).all(axis=1)
    refuse("team", is_stranger & rows["team"].notna(), "team is neither home_team nor away_team:")
    keys = rows[["date", "team"]].assign(identity=identity)
    is_repeat = keys.duplicated() & keys.notna().all(axis=1)
    if is_repeat.any():
        is_copy = rows.duplicated()
        explanation = (
            "A player has two different rows for one match. Remove one or, if two players share "
            "a name, give each his own id in a column player:"
        )
        refuse(who, is_repeat & ~is_copy, explanation)
        copies = islice(table.cite(positions[who], np.flatnonzero(is_copy)), 20)
        findings.note("dropped", "repeated rows of players", copies, int(is_copy.sum()))
    return rows[~is_repeat]


def _numbers(name: str, cells: list[str], thousands: str) -> tuple[np.ndarray, np.ndarray]:
    """The cells' values, and which of them cannot be right."""
    texts = [_FLAGS.get(cell.casefold(), cell) for cell in cells]
    values, unreadable = parse_numbers(texts, thousands="" if name in _MOST else thousands)
    is_wrong = (values < 0) | (values > _MOST.get(name, np.inf))
    is_wrong[unreadable] = True
    if name == "started":
        is_wrong |= values % 1 > 0
    if name == "availability":
        is_percentage = (values > 1) | np.array([text.endswith("%") for text in texts], dtype=bool)
        # Between 1 and 5, a number is likelier to be a code or a slip than a percentage.
        is_wrong |= (values > 1) & (values < 5)
        values = np.where(is_percentage, values / 100, values)
    return values, is_wrong
