"""The public archives of Fantasy Premier League. The game itself forbids automated requests.

vaastav/Fantasy-Premier-League has who played since 2016/17, but is brought up to date only a few
times a season. kz4killua/fpl-data has a snapshot before each round since 2021/22, and each
player's season so far. Their files are stored as sent, under `players/` among the downloads.
"""

import io
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from pitchcast.pipeline.errors import InputError, UnreachableError
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.execution.progress import progress
from pitchcast.pipeline.matches.clubs import canonical_club
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.seasons import season_name
from pitchcast.pipeline.sources.players.schema import players_table
from pitchcast.pipeline.sources.players.snapshots import Snapshot, identities, parse_snapshot
from pitchcast.pipeline.sources.sites import store
from pitchcast.pipeline.sources.sites.download import BadResponseError

if TYPE_CHECKING:
    from pitchcast.pipeline.sources.sites.http import Client

logger = logging.getLogger(__name__)
T = TypeVar("T")

FIRST_YEAR = 2016
_FIRST_WITH_CLUBS, _FIRST_WITH_SNAPSHOTS = 2019, 2021
_HISTORY, _DAILY = "vaastav/Fantasy-Premier-League/master/data", "kz4killua/fpl-data/main/data/fpl"
_ROUNDS = {2019: [*range(1, 30), *range(39, 48)], 2022: [*range(1, 7), *range(8, 39)]}
"""The seasons whose rounds with matches are not 1 to 38."""
_MOST_GAPS = 3

_OURS = {
    **{
        name: name for name in ("selected", "transfers_in", "transfers_out", "minutes", "red_cards")
    },
    "starts": "started",
    "expected_goals": "xg",
    "expected_assists": "xa",
}
_APPEARANCE = [
    "element",
    "fixture",
    "opponent_team",
    "was_home",
    "kickoff_time",
    "value",
    "minutes",
]
_IDENTITY = ["id", "code", "element_type", "first_name", "second_name", "web_name"]


@dataclass
class Archives:
    """The archives' files, through the store. With no `client`, only what is stored is read."""

    url: str
    client: "Client | None"
    refresh_hours: float
    cache: Cache
    findings: Findings
    _is_announced: bool = field(default=False, init=False)

    def seasons(self, years: range) -> tuple[pd.DataFrame, list[Snapshot]]:
        """Who played in the seasons that start in `years`, and the snapshots before each round."""
        tables, snapshots = [players_table(pd.DataFrame())], []
        with progress("Reading players", len(years)) as advance:
            for year in years:
                taken = []
                if year >= _FIRST_WITH_SNAPSHOTS:
                    taken = list(
                        self._rounds(f"{_DAILY}/{year}/static/{{}}.json.xz", year, parse_snapshot)
                    )
                rows = self._season(year, taken[-1] if taken else None)
                if rows.empty and not taken:
                    reason = "seasons of which the archives gave no players"
                    self.findings.note("warning", reason, [season_name(year)])
                tables.append(rows)
                snapshots += taken
                advance()
        return pd.concat(tables, ignore_index=True), snapshots

    def _season(self, year: int, latest: Snapshot | None) -> pd.DataFrame:
        folder = f"{_HISTORY}/{year}-{(year + 1) % 100:02}"
        parts: list[pd.DataFrame] = []
        people, clubs = [], {}
        if (elements := self._get(f"{folder}/players_raw.csv", year, _parse_people)) is not None:
            has_own = year >= _FIRST_WITH_CLUBS
            path = f"{folder}/teams.csv" if has_own else f"{_HISTORY}/master_team_list.csv"
            clubs = self._get(path, year, partial(_parse_clubs, year)) or {}
            people.append(elements)
            parts += self._rounds(f"{folder}/gws/gw{{}}.csv", year, _parse_appearances)
        if latest is not None:
            people.append(latest.players[["element", "player", "name", "position"]])
            clubs |= latest.clubs
            parts += list(self._catching_up(year, latest, parts))
        if not parts:
            return players_table(pd.DataFrame())
        return _players(pd.concat(parts, ignore_index=True), pd.concat(people), clubs)

    def _catching_up(
        self, year: int, latest: Snapshot, rounds: list[pd.DataFrame]
    ) -> Iterator[pd.DataFrame]:
        """The own files of those players who have played more than `rounds` show."""
        shown = pd.concat(rounds).groupby("element")["minutes"].sum().to_dict() if rounds else {}
        for element, minutes in latest.players[["element", "season_minutes"]].to_numpy():
            if minutes > shown.get(element, 0):
                path = f"{_DAILY}/{year}/elements/{element}.csv"
                found = self._get(path, year, _parse_appearances, is_final=True)
                if found is None or found["minutes"].sum() < minutes:
                    found = self._get(path, year, _parse_appearances)
                if found is not None:
                    yield found

    def _rounds(self, pattern: str, year: int, parse: Callable[[bytes, str], T]) -> Iterator[T]:
        numbers, gaps = _ROUNDS.get(year, list(range(1, 39))), 0
        for number, following in zip(numbers, [*numbers[1:], 0], strict=True):
            later = store.store_folder() / "players" / pattern.format(following)
            is_final = later.is_file() and later.stat().st_size > 0
            found = self._get(pattern.format(number), year, parse, is_final=is_final)
            gaps = 0 if found is not None else gaps + 1
            if found is not None:
                yield found
            elif gaps == _MOST_GAPS and not is_final:
                return

    def _get(
        self, path: str, year: int, parse: Callable[[bytes, str], T], *, is_final: bool = False
    ) -> T | None:
        """A file's content, or None. An empty stored file means that the archive had none."""
        stored = store.store_folder() / "players" / path
        if stored.is_file():
            when = datetime.fromtimestamp(stored.stat().st_mtime, UTC)
            is_recent = datetime.now(UTC) - when < timedelta(hours=self.refresh_hours)
            is_due = not (is_final or is_recent or store.is_over(year, when))
        if self.client and (not stored.is_file() or is_due):
            self._announce()
            try:
                content = self.client.get(self.url, f"/{path}")
                self.cache.call(parse, content, path)
                store.write(stored, content)
            except (UnreachableError, InputError) as error:
                if not (isinstance(error, BadResponseError) and error.missing):
                    self.findings.note("warning", "players that could not be had", [str(error)])
                    if not isinstance(error, BadResponseError | InputError):
                        self.client = None
                elif not stored.is_file() or not stored.stat().st_size:
                    store.write(stored, b"")
        content = stored.read_bytes() if stored.is_file() else b""
        return self.cache.call(parse, content, str(stored)) if content else None

    def _announce(self) -> None:
        if not self._is_announced and not (store.store_folder() / "players").exists():
            logger.info(
                "First download from the archives of Fantasy Premier League. The data belong to "
                "the Premier League, and the archives' licences do not cover them. A season takes "
                "up to 80 requests. You can stop at any time, and the next run resumes."
            )
        self._is_announced = True


def _table(content: bytes, name: str, needed: list[str], encoding: str = "utf-8") -> pd.DataFrame:
    try:
        table = pd.read_csv(io.BytesIO(content), encoding=encoding)
        return table[[*needed, *table.columns.intersection(list(_OURS)).difference(needed)]]
    except (ValueError, KeyError) as error:
        raise InputError(
            f"{name} is not the table that the archive used to have: {error}"
        ) from error


def _parse_people(content: bytes, name: str) -> pd.DataFrame:
    return pd.DataFrame(identities(_table(content, name, _IDENTITY)))


def _parse_clubs(year: int, content: bytes, name: str) -> dict[int, str]:
    if year >= _FIRST_WITH_CLUBS:
        clubs = _table(content, name, ["id", "name"])
    else:
        clubs = _table(content, name, ["season", "team", "team_name"])
        clubs = clubs.loc[clubs["season"].str[:4] == str(year), ["team", "team_name"]]
    return {number: canonical_club(club) for number, club in clubs.to_numpy()}


def _parse_appearances(content: bytes, name: str) -> pd.DataFrame:
    # Early seasons are in Latin-1 and later ones in UTF-8, but no name is read from them.
    return _table(content, name, _APPEARANCE, "latin-1")


def _players(rows: pd.DataFrame, people: pd.DataFrame, clubs: dict[int, str]) -> pd.DataFrame:
    # A postponed match is listed for both dates.
    rows = rows.sort_values("kickoff_time", kind="stable").drop_duplicates(
        ["element", "fixture"], keep="last"
    )
    # A row names only the opponent, since the club that the game gives is today's.
    opponent, is_home = rows["opponent_team"].map(clubs), rows["was_home"].astype(bool)
    home, away = (
        opponent.where(is_visited).groupby(rows["fixture"]).transform("first")
        for is_visited in (~is_home, is_home)
    )
    rows = rows.rename(columns=_OURS).assign(
        date=pd.to_datetime(rows["kickoff_time"].str[:10], format="%Y-%m-%d", errors="coerce"),
        home_team=home,
        away_team=away,
        team=home.where(is_home, away),
        price=rows["value"] / 10,
    )
    if "xg" in rows:  # Until it was measured, in the middle of 2022/23, it was given as 0.
        rows.loc[rows.groupby("fixture")["xg"].transform("sum") == 0, ["xg", "xa"]] = None
    rows = rows.merge(people.dropna().drop_duplicates("element", keep="last"), on="element")
    return players_table(rows.dropna(subset=["date", "team"]))
