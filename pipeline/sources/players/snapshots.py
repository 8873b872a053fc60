"""Fantasy Premier League's `bootstrap-static`: every player's fitness and price at one moment."""

import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import canonical_club, tidy_name
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.players.names import words_of
from pitchcast.pipeline.sources.players.schema import players_table

POSITIONS = {1: "GK", 2: "DF", 3: "MF", 4: "FW"}
"""By `element_type`. The game has also listed managers."""

_XZ = b"\xfd7zXZ"
_CHANCES = {"a": 100, "d": 50}
"""By `status`, for a player whose chance is not given. All others cannot play."""


class _Wire(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class _Element(_Wire):
    id: int
    code: int
    team: int
    element_type: int
    first_name: str
    second_name: str
    web_name: str
    status: str
    chance_of_playing_next_round: float | None = Field(ge=0, le=100)
    news_added: datetime | None = None
    now_cost: float = Field(ge=0)
    selected_by_percent: float = Field(ge=0)
    transfers_in_event: float = Field(ge=0)
    transfers_out_event: float = Field(ge=0)
    minutes: int = 0


class _Club(_Wire):
    id: int
    name: str


class _Round(_Wire):
    deadline_time: datetime
    is_current: bool
    is_next: bool


class _Bootstrap(_Wire):
    elements: list[_Element] = Field(min_length=1)
    teams: list[_Club]
    events: list[_Round]
    total_players: int = Field(ge=0)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A `bootstrap-static` file, which does not say when it was saved.

    Attributes:
        players: Rows of the players table without a date. `element` is the season's own id,
            `season_minutes` his total so far, and `has_left` whether he is gone from the league.
        clubs: Each club's name, by the season's id.
        updated: The day of its newest entry, so it was saved no earlier.
        deadline: The day of the next round's deadline, so it was saved no later.
    """

    players: pd.DataFrame
    clubs: dict[int, str]
    updated: pd.Timestamp
    deadline: pd.Timestamp


def is_snapshot(content: bytes) -> bool:
    """Whether this is a JSON object or text, or packed: a players table is none of those."""
    start = content[:100].lstrip(b"\xef\xbb\xbf \t\r\n")
    return start.startswith((_XZ, b"{", b'"The game is being updated'))


def parse_snapshot(content: bytes, name: str) -> Snapshot:
    """Read the JSON, or the archives' `.json.xz`."""
    try:
        if content.startswith(_XZ):
            content = lzma.LZMADecompressor().decompress(content, limits.RESPONSE_BYTES + 1)
        limits.Limit(limits.RESPONSE_BYTES, "bytes", "Save it again.").check(len(content), name)
        found = _Bootstrap.model_validate_json(content.removeprefix(b"\xef\xbb\xbf"))
    except lzma.LZMAError as error:
        raise InputError(f"{name} cannot be unpacked: {error}. Save it again.") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the content"
        raise InputError(
            f"{name} is not a whole bootstrap-static file ({where}: {first['msg']}). If the game "
            "was being updated, save it again."
        ) from error

    clubs = {club.id: canonical_club(club.name) for club in found.teams}
    rows = pd.DataFrame([vars(element) for element in found.elements])
    stated = rows["chance_of_playing_next_round"].astype(float)
    players = pd.DataFrame(
        {
            **identities(rows),
            "team": rows["team"].map(clubs),
            "availability": stated.fillna(rows["status"].map(_CHANCES)).fillna(0) / 100,
            "price": rows["now_cost"] / 10,
            "selected": rows["selected_by_percent"] / 100 * found.total_players,
            "transfers_in": rows["transfers_in_event"],
            "transfers_out": rows["transfers_out_event"],
            "season_minutes": rows["minutes"],
            "has_left": rows["status"] == "u",
        }
    ).dropna(subset=["team", "position"])
    entries = [element.news_added for element in found.elements if element.news_added]
    entries += [event.deadline_time for event in found.events if event.is_current]
    if not entries:
        raise InputError(f"{name} holds no dated news, so there is no telling how old it is.")
    deadlines = [event.deadline_time.date() for event in found.events if event.is_next]
    updated = max(entry.date() for entry in entries)
    return Snapshot(
        players,
        clubs,
        pd.Timestamp(updated),
        pd.Timestamp(min(deadlines, default=date(2200, 1, 1))),
    )


def identities(elements: pd.DataFrame) -> dict[str, pd.Series]:
    """Who the game's players are. `player` lasts, and is also premierleague.com's id."""
    names = []
    for first, second, short in elements[["first_name", "second_name", "web_name"]].to_numpy(str):
        full = tidy_name(f"{first} {second}")
        is_nickname = not set(words_of(full)).intersection(words_of(short))
        names.append(f"{full} ({tidy_name(short)})" if is_nickname else full)
    return {
        "element": elements["id"],
        "player": elements["code"].astype("str"),
        "name": pd.Series(names, elements.index),
        "position": elements["element_type"].map(POSITIONS),
    }


def snapshot_rows(
    snapshots: Sequence[Snapshot], matches: pd.DataFrame, stale_days: int
) -> pd.DataFrame:
    """Rows of the players table, from the newest snapshot that is older than each of `matches`."""
    sides = matches.assign(is_played=is_played(matches)).melt(
        ["date", "is_played"], ["home_team", "away_team"], value_name="team"
    )
    parts, is_open = [], np.ones(len(sides), dtype=bool)
    for snapshot in sorted(snapshots, key=lambda one: (one.updated, one.deadline), reverse=True):
        age = (sides["date"] - snapshot.updated).dt.days
        is_later_round = sides["date"] >= snapshot.deadline
        # A match of the round in progress may have been played before the file was saved.
        is_to_come = ~sides["is_played"] & (
            (age > 0) | (sides["date"] >= pd.Timestamp(date.today()))
        )
        is_covered = is_open & age.between(0, stale_days) & (is_later_round | is_to_come)
        is_open = is_open & ~is_covered
        listed = snapshot.players[~snapshot.players["has_left"]]
        rows = sides.loc[is_covered, ["date", "team"]].merge(listed)
        rows.loc[rows["date"] < snapshot.deadline, ["transfers_in", "transfers_out"]] = np.nan
        parts.append(rows.assign(updated=snapshot.updated))
    return players_table(pd.concat(parts, ignore_index=True) if parts else pd.DataFrame())
