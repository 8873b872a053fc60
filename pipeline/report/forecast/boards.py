"""Tables of teams, with shaded chances and what has changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.content import Panel
from pitchcast.pipeline.report.forecast.words import is_bad, signed

_NOTHING = "\N{EN DASH}"
_MOST_CHANCES_ACROSS_A_PHONE = 3


@dataclass(frozen=True)
class BoardCell:
    text: str
    sort: float | str
    aside: str | None = None
    """Small print beside it."""
    trend: str = ""
    """`up` or `down`, if the small print is a change."""
    shade: float = 0
    is_faint: bool = False


@dataclass(frozen=True)
class BoardColumn:
    heading: str
    style: str
    """Its CSS classes: `place`, `team`, `text`, `number` or `chance`. A phone hides `wide` ones,
    and on a crowded board `spare` ones too."""
    cells: Sequence[BoardCell]


@dataclass(frozen=True)
class Board:
    columns: Sequence[BoardColumn]
    caption: str = ""

    @property
    def rows(self) -> Iterable[tuple[BoardCell, ...]]:
        return zip(*(column.cells for column in self.columns), strict=True)

    @property
    def is_crowded(self) -> bool:
        return sum("chance" in each.style for each in self.columns) > _MOST_CHANCES_ACROSS_A_PHONE


def board_panel(
    boards: Sequence[Board], title: str = "", note: str = "", *, folded: bool = False
) -> Panel:
    """One board is sortable. Several stand side by side."""
    return Panel("forecast/boards.html", boards, title, note, folded)


def place_column(places: pd.Series, earlier: pd.Series | None = None) -> BoardColumn:
    gains = (places if earlier is None else earlier.reindex(places.index)) - places
    cells = [
        BoardCell(str(place), place, *_change(gain))
        for place, gain in zip(places, gains, strict=True)
    ]
    return BoardColumn("#", "place", cells)


def team_column(teams: Iterable[str], on_phones: Mapping[str, str] | None = None) -> BoardColumn:
    """`on_phones` stands under each name where the `wide` columns are hidden."""
    asides = on_phones or {}
    return BoardColumn("Team", "team", [BoardCell(name, name, asides.get(name)) for name in teams])


def text_column(heading: str, texts: Iterable[str], style: str = "") -> BoardColumn:
    return BoardColumn(heading, f"text {style}", [BoardCell(text, text) for text in texts])


def number_column(
    heading: str,
    numbers: pd.Series,
    style: str = "",
    *,
    decimals: int = 0,
    sign: bool = False,
    asides: Iterable[str] | None = None,
    changes: pd.Series | None = None,
) -> BoardColumn:
    small: Iterable[tuple[str | None, str]] = [(None, "")] * len(numbers)
    if asides is not None:
        small = [(text, "") for text in asides]
    if changes is not None:
        # An empty one keeps the column's figures in line.
        small = [(text or "", trend) for text, trend in (_change(c, decimals) for c in changes)]
    cells = [
        BoardCell(_NOTHING, "", aside and "")
        if pd.isna(number)
        else BoardCell(
            signed(number, decimals) if sign else signed(number, decimals).lstrip("+"),
            round(float(number), 4),
            aside,
            trend,
        )
        for number, (aside, trend) in zip(numbers, small, strict=True)
    ]
    return BoardColumn(heading, f"number {style}", cells)


def chance_column(
    heading: str, chances: pd.Series, changes: pd.Series | None = None
) -> BoardColumn:
    moves = 0 * chances if changes is None else 100 * changes.reindex(chances.index)
    cells = [
        BoardCell(
            {0: _NOTHING, 1: "\N{CHECK MARK}"}.get(chance) or percent(chance, 0),
            chance,
            *_change(move),
            shade=round(chance**0.7, 2),
            is_faint=chance < 0.005,
        )
        for chance, move in zip(chances, moves, strict=True)
    ]
    return BoardColumn(heading, "chance bad" if is_bad(heading) else "chance", cells)


def _change(change: float, decimals: int = 0) -> tuple[str | None, str]:
    if pd.isna(change) or not round(change, decimals):
        return None, ""
    arrow, trend = ("▲", "up") if change > 0 else ("▼", "down")
    return f"{arrow}{abs(change):.{decimals}f}", trend
