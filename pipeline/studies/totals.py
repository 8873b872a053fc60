"""Win totals from a config or a file."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.colors import is_color_like

from pitchcast.pipeline.config.base import start_year
from pitchcast.pipeline.config.studies import TeamTotals
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.csv_text import unescape
from pitchcast.pipeline.matches.clubs import name_key, tidy_name
from pitchcast.pipeline.matches.seasons import season_name
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.numbers import parse_number
from pitchcast.pipeline.sources.tabular import TextTable, read_table

_HEADINGS = {
    "team": "team teams teamname club clubs name チーム チーム名 球団 球団名",
    "season": "season seasons year years 年 年度 シーズン",
    "wins": "wins win won w 勝 勝利 勝数 勝利数",
    "draws": "draws draw drawn d ties tied t 分 引分 引き分け 引分数",
    "league": "league division リーグ",
    "colour": "colour color 色",
}
_ROLES = {key: role for role, keys in _HEADINGS.items() for key in keys.split()}
_SUMS = {"total", "totals", "sum", "計", "合計"}
_MOST_TEAMS, _MOST_SEASONS, _MOST_WINS = 200, 500, 100_000
_LAYOUTS = (
    "Head the columns `team,2010,2011,...`, or `season,team,wins`, or `season` and then the teams."
)


@dataclass(frozen=True)
class WinTotals:
    """Win totals as they were read, and what was left out."""

    table: pd.DataFrame
    """`season`, `team`, `wins` (a draw counts half) and `colour`."""
    blanks: Sequence[str] = ()
    """Each team and season that has no total."""
    unused_columns: Sequence[str] = ()


class _Entry(NamedTuple):
    """One total as it was written, and where."""

    place: str
    season: str
    team: str
    wins: str
    draws: str = "0"
    colour: str = ""


def totals_from_settings(teams: Sequence[TeamTotals]) -> WinTotals:
    entries = [
        _Entry(f"strengths.totals.{row}", season, one.team, str(wins), colour=one.colour or "")
        for row, one in enumerate(teams)
        for season, wins in one.wins.items()
    ]
    return _checked(entries, "strengths.totals")


def read_totals(path: Path) -> WinTotals:
    table = read_table(path, lambda key: key in _ROLES or _season(key) is not None)
    roles = [_ROLES.get(column_key(heading)) for heading in table.header]
    for role in _HEADINGS:
        if roles.count(role) > 1:
            raise InputError(f"{table.name} has more than one column of {role}. Keep one.")
    columns = {role: position for position, role in enumerate(roles) if role}
    if "league" in columns:
        _refuse_several_leagues(table, columns.pop("league"))
    others = [position for position, role in enumerate(roles) if not role]
    seasons = [position for position in others if _season(table.header[position])]

    if seasons and ("team" in columns or others[0] == 0 < seasons[0]):
        columns = {"team": 0} | {role: columns[role] for role in {"team", "colour"} & set(columns)}
        spread = dict.fromkeys(seasons, "season")
    elif {"season", "team", "wins"} <= set(columns):
        spread = {}
    elif set(columns) == {"season"}:
        spread = {position: "team" for position in others if table.header[position]}
    else:
        raise InputError(f"{table.name} has the columns {table.header[:8]}. {_LAYOUTS}")
    used = {*columns.values(), *spread}
    unused = [name for position, name in enumerate(table.header) if name and position not in used]
    totals = _checked(list(_entries(table, columns, spread)), table.name)
    return replace(totals, unused_columns=unused)


def _refuse_several_leagues(table: TextTable, position: int) -> None:
    leagues = sorted(set(table.column(position)) - {"", table.header[position]})
    if len(leagues) > 1:
        raise InputError(
            f"{table.name} holds the leagues {leagues[:8]}, whose totals cannot be compared. "
            "Give one league at a time."
        )


def _entries(table: TextTable, columns: dict[str, int], spread: dict[int, str]) -> Iterator[_Entry]:
    """`spread` has the columns of wins, each headed by a season or by a team."""
    for number, row in zip(table.row_numbers, table.rows, strict=True):
        place = f"{table.name}, row {number}"
        if any(map(str.strip, row[len(table.header) :])):
            raise InputError(
                f"{place} has more cells than the header. Quote any that hold a comma."
            )
        cells = [cell.strip() for cell in row] + [""] * len(table.header)
        named = {role: cells[position] for role, position in columns.items()}
        if cells[: len(table.header)] == table.header:
            continue
        if not spread:
            yield _Entry(place, **named)
        for position, role in spread.items():
            heading = table.header[position]
            yield _Entry(
                f"{place}, column {heading}", wins=cells[position], **named, **{role: heading}
            )


def _checked(entries: Sequence[_Entry], source: str) -> WinTotals:
    rows: dict[tuple[int, str], tuple[str, str, float, str | None]] = {}
    teams: dict[str, str] = {}
    blanks = []
    for entry in entries:
        if {column_key(entry.team), column_key(entry.season)} & _SUMS:
            continue
        wins = _number(entry.wins, entry.place)
        if math.isnan(wins):  # The team was not in the league that season.
            blanks.append(f"{entry.team} {entry.season}")
            continue
        name, season = tidy_name(unescape(entry.team)), _season(entry.season)
        if not name:
            raise InputError(f"{entry.place} has wins but no team. Add its name.")
        if not season:
            raise InputError(
                f"{entry.place}: '{entry.season}' is not a season like 2018 or 2018/19."
            )
        if entry.colour and not is_color_like(entry.colour):
            raise InputError(
                f"{entry.place}: '{entry.colour}' is not a colour like #f27b00 or navy."
            )
        team = teams.setdefault(name_key(name), name)
        if (start_year(season), team) in rows:
            raise InputError(f"{entry.place}: {team} has a second total for {season}. Keep one.")
        draws = _number(entry.draws, entry.place)
        wins += 0 if math.isnan(draws) else draws / 2
        rows[start_year(season), team] = (season, team, wins, entry.colour or None)

    totals = pd.DataFrame(rows.values(), columns=["season", "team", "wins", "colour"])
    sizes = totals["season"].value_counts()
    if totals.empty:
        raise InputError(f"{source} holds no win totals. {_LAYOUTS}")
    if sizes.min() < 2:
        raise InputError(f"{source} has only one team in {sizes.idxmin()}. Add its opponents.")
    if len(teams) > _MOST_TEAMS or len(sizes) > _MOST_SEASONS:
        raise InputError(
            f"{source} has {len(teams)} teams and {len(sizes)} seasons, and the limits are "
            f"{_MOST_TEAMS} and {_MOST_SEASONS}. Give one league at a time."
        )
    return WinTotals(totals, blanks)


def _number(cell: str, place: str) -> float:
    value = parse_number(unicodedata.normalize("NFKC", cell))
    if value is None or value < 0 or value > _MOST_WINS or value * 2 % 1 > 0:
        raise InputError(
            f"{place}: '{cell}' is not a count of matches. Write one such as 68, or 67.5 with a "
            "draw as half a win."
        )
    return value


def _season(text: str) -> str | None:
    """`2010` or `2010/11`, however it was written."""
    pattern = r"([12]\d{3})(?:[.,]0+| ?[-/\u2013] ?(\d{2}|\d{4}))?(?:年度?)?"
    parts = re.fullmatch(pattern, unicodedata.normalize("NFKC", text).strip())
    if not parts or (parts[2] and int(parts[2]) % 100 != (int(parts[1]) + 1) % 100):
        return None
    return season_name(int(parts[1]), calendar_year=not parts[2])
