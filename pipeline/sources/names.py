"""A table's clubs, leagues, seasons and rounds, as names."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pitchcast.pipeline.execution.csv_text import unescape
from pitchcast.pipeline.matches.clubs import tidy_name
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.leagues import LEAGUES, league_code, pyramid, split_edition
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.cells import Cells, each
from pitchcast.pipeline.sources.decoding import UNREADABLE
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.layouts import Columns, Layout
from pitchcast.pipeline.sources.match_rows import MatchRows, Values
from pitchcast.pipeline.sources.numbers import BLANKS, parse_number
from pitchcast.pipeline.sources.words import WORDS, parse_flag, says

CLUBS = ("home_team", "away_team")
DIVISION = "Division "
"""What a league that a file only numbers is called, before its number."""

_NO_NAME = BLANKS | {"#ref!", "#value!", "#name?"}
# What some publishers add to every name: a count of matches played, or a country's code.
_DECORATIONS = (
    re.compile(r"(?: \u203a [A-Z]{3})? \(\d+\)$"),
    re.compile(r"^[a-z]{2,3} (?=[^a-z])|(?<=\S) [a-z]{2,3}$"),
)
# A place in a draw, such as 2A, 3D/E/F, W49 or Winner Group B.
_PLACEHOLDER = re.compile(
    r"[1-4][A-L](/?[A-L])*|(W|L|RU)\d{1,3}|\[\d+\][wl]|(?i:winner|loser|runner.up)s? .+"
)
_LEAGUE_STAGE = re.compile("regular|group|league", re.IGNORECASE)


@lru_cache(maxsize=65_536)
def clean_name(cell: str) -> str:
    name = tidy_name(unescape(cell))
    return "" if name.casefold() in _NO_NAME else name


def with_ids_for_missing_names(cells: Cells, columns: Columns, findings: Findings) -> Cells:
    """Transfermarkt names only the clubs that it covers, and gives every club's id."""
    if not columns.club_ids:
        return cells
    places = [columns.named[column] for column in CLUBS]
    sides = [
        list(zip(cells.text(number), cells.text(name), strict=True))
        for number, name in zip(columns.club_ids, places, strict=True)
    ]
    pairs = [(number, name) for side in sides for number, name in side if clean_name(number)]
    names = {number: name for number, name in pairs if clean_name(name)}
    nameless = {number for number, _ in pairs} - set(names)
    names |= {number: f"Club {number.removesuffix('.0')}" for number in nameless}
    cases = [names[number] for number in sorted(nameless)]
    findings.note("converted", "clubs with no name, called by their id", cases)
    filled = list(cells.columns)
    for place, side in zip(places, sides, strict=True):
        filled[place] = [
            name if clean_name(name) else names.get(number, "") for number, name in side
        ]
    return replace(cells, columns=filled)


def read_clubs(rows: MatchRows, played: np.ndarray) -> Values:
    written = {column: rows.text(column) for column in CLUBS}
    names = {cell: clean_name(cell) for column in CLUBS for cell in set(written[column])}
    for decoration in _DECORATIONS:
        if all(decoration.search(name) for name in names.values() if name):
            names = {cell: decoration.sub("", name, count=1) for cell, name in names.items()}
    limits.CLUBS_IN_A_FILE.check(len(set(names.values())), rows.cells.name)
    clubs = {column: each(names.get, written[column]) for column in CLUBS}

    def where(column: str, chosen: set[str]) -> np.ndarray:
        return each(chosen.__contains__, clubs[column], bool) if chosen else played & False

    distinct = set(names.values())
    unsure = {name for name in distinct if _PLACEHOLDER.fullmatch(name)}
    if unsure:  # A class or a squad may really be called 2A, but then it has results.
        unsure -= {name for column in CLUBS for name in clubs[column][played]}
    undecided = unsure | {name for name in distinct if says(name, "undecided")}
    unnamed = {name for name in distinct if not 0 < len(name) <= limits.NAME_LENGTH}
    garbled = {name for name in distinct if UNREADABLE in name}
    for column in CLUBS:
        pending = where(column, undecided) | (where(column, distinct & {""}) & ~played)
        rows.drop(column, pending, "fixtures whose clubs are not yet known")
        rows.reject(
            column,
            where(column, unnamed) & rows.usable,
            f"A club needs a name of 1 to {limits.NAME_LENGTH} characters.",
        )
        rows.reject(
            column,
            where(column, garbled),
            "This name has a byte that is not text in the file's encoding. Type the name again, "
            "or set matches.encoding.",
        )
    return clubs


def read_leagues(rows: MatchRows, default: str) -> tuple[np.ndarray, list[str]]:
    """Each row's league, and the season that its name may end in, as in `Serie A 2024/25`."""
    written = list(zip(rows.text("league"), rows.text("country"), strict=True))
    heading = column_key(rows.heading("league"))
    parts = {
        text: (*split_edition(clean_name(text[0])), clean_name(text[1])) for text in set(written)
    }
    countries = Counter(
        name for name, _ in {(name, country) for name, _, country in parts.values()}
    )
    codes = {}
    for text, (name, _, country) in parts.items():
        if heading == "competitionid":
            name = WORDS["competition ids"].get(name, name)
        elif heading in ("division", "tier") and re.fullmatch(r"\d[A-Za-z]?(\.0)?", name):
            name = DIVISION + name.removesuffix(".0")
        codes[text] = _league(name, country, rows.columns.layout, shared=countries[name] > 1)
    named = set(codes.values()) - {""}
    if default and named == {f"{DIVISION}1"}:  # Then the column tells no leagues apart.
        codes, named = dict.fromkeys(codes, ""), set()
    fallback = named.pop() if len(named) == 1 else default
    leagues = each(lambda text: codes[text][: limits.NAME_LENGTH] or fallback, written)
    editions = {text: edition for text, (_, edition, _) in parts.items()}
    return leagues, list(map(editions.__getitem__, written)) if any(editions.values()) else []


def _league(name: str, country: str, layout: Layout, *, shared: bool) -> str:
    code, top, with_country = league_code(name), league_code(country), f"{country} {name}"
    if not country or name in LEAGUES or code in pyramid(top):
        return code
    if league_code(with_country) in LEAGUES:
        return league_code(with_country)
    # In football-data's files of all seasons, the name of a country's league varies.
    one_league_each = layout is Layout.FOOTBALL_DATA
    if top in LEAGUES and (not name or (one_league_each and not LEAGUES[top].first_year)):
        return top
    # Ecuador's Serie A is not Italy's.
    return with_country.strip() if code in LEAGUES or (shared and code == name) else code


def read_context(rows: MatchRows) -> Values:
    """Those of `neutral`, `round` and `group` that the table has."""
    values = {}
    if "neutral" in rows:
        cells = rows.text("neutral")
        flags = each(
            lambda cell: (says(cell, "neutral") and len(cell) > 1) or parse_flag(cell), cells, float
        )
        rows.reject(
            "neutral",
            np.isnan(flags) & (each(clean_name, cells) != ""),
            "A ground is neutral or not. Write true or false, or leave the column out with "
            "matches: {columns: {neutral: ''}}",
        )
        values["neutral"] = flags
    if "round" in rows or "stage" in rows:
        values["round"] = each(
            _round, list(zip(rows.text("round"), rows.text("stage"), strict=True))
        )
    if "group" in rows:
        values["group"] = each(lambda cell: label(cell) or np.nan, rows.text("group"))
    return values


def _round(cells: tuple[str, str]) -> str | float:
    """A knockout stage says more than the number of a match day."""
    name, stage = map(label, cells)
    if stage and (not name or (name.isdigit() and not _LEAGUE_STAGE.search(stage))):
        return stage
    return name or np.nan


def label(cell: str) -> str:
    """A round, a group or a year. A spreadsheet may have written 7 as 7.0, or 2024 as 2,024."""
    number = parse_number(cell, "." if re.fullmatch(r"[12]\.\d{3}", cell) else ",")
    is_whole = number is not None and number.is_integer()
    return f"{number:.0f}" if is_whole else clean_name(cell)[: limits.NAME_LENGTH]
