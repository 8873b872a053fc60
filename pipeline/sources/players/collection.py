"""The players table that a config's `players` section asks for."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import pandas as pd

from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.config.players import PlayersSettings, TeamNewsLevel
from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.matches.clubs import name_key
from pitchcast.pipeline.matches.findings import Findings, Note
from pitchcast.pipeline.sources.files import file_documents
from pitchcast.pipeline.sources.players.archives import FIRST_YEAR, Archives
from pitchcast.pipeline.sources.players.lineups import download_lineups, stored_lineups
from pitchcast.pipeline.sources.players.names import with_ids
from pitchcast.pipeline.sources.players.reader import read_players_file
from pitchcast.pipeline.sources.players.schema import (
    EARLY,
    KEY,
    players_known_on,
    players_table,
)
from pitchcast.pipeline.sources.players.snapshots import (
    Snapshot,
    is_snapshot,
    parse_snapshot,
    snapshot_rows,
)

if TYPE_CHECKING:
    from pitchcast.pipeline.sources.sites.http import Client


@dataclass(frozen=True, eq=False)
class PlayersData:
    """The players table, and what was changed or left out in reading it."""

    table: pd.DataFrame
    notes: list[Note]
    news_days: pd.DatetimeIndex
    """In order, the days on which news was gathered, even if it was too old to be used."""


def collect_players(
    settings: PlayersSettings,
    reading: MatchesSettings,
    matches: pd.DataFrame,
    level: TeamNewsLevel,
    *,
    cache: Cache,
    as_of: date | None = None,
) -> PlayersData:
    """Read, download and join the players of `matches`, without what was unknown on `as_of`.

    `reading` has the aliases of clubs, and says how to download. Where sources disagree, users'
    files win.
    """
    findings, tables, snapshots = Findings(), [], []
    for document in file_documents(settings.files):
        if is_snapshot(document.content):
            snapshots.append(parse_snapshot(document.content, document.name))
            continue
        options = settings.columns, reading.aliases, reading.date_order, reading.encoding
        table, notes = cache.call(read_players_file, document, *options)
        tables.append(table)
        for note in notes:
            findings.note(note.action, note.reason, note.examples, note.count)

    today = as_of or date.today()
    archived: list[Snapshot] = []
    with _client(settings, reading) as client:
        if "archives" in settings.source:
            span, running = SeasonSpan.parse(settings.seasons), today.year - (today.month < 7)
            years = range(max(span.first or 0, FIRST_YEAR), min(span.last or running, running) + 1)
            archives = Archives(
                settings.archives_url, client, reading.refresh_hours, cache, findings
            )
            played, archived = archives.seasons(years)
            tables.append(played)
        is_match_day = (matches["date"] == pd.Timestamp(today)).any()
        if client and "premierleague" in settings.source and level == "lineups" and is_match_day:
            download_lineups(today, reading, client, findings)
    lineups = (
        stored_lineups() if "premierleague" in settings.source else players_table(pd.DataFrame())
    )

    known = [one for one in [*snapshots, *archived] if not as_of or one.updated.date() <= as_of]
    tables += [snapshot_rows(known, matches, settings.stale_days), lineups]
    if as_of:
        tables = [players_known_on(table, as_of) for table in tables]
    days = {day for table in tables for day in table["updated"].fillna(table["date"]).unique()}
    days.update(snapshot.updated for snapshot in known)
    tables = [_while_fresh(table, settings.stale_days, findings) for table in tables]
    for snapshot in snapshots:
        if snapshot in known and not (tables[-2]["updated"] >= snapshot.updated).any():
            reason = f"snapshots with no fixture in the {settings.stale_days} days that follow"
            findings.note("warning", reason, [f"the news of {snapshot.updated:%Y-%m-%d}"])
    table = _joined([_spelt_as(table, matches) for table in tables], findings)
    return PlayersData(table, findings.notes, pd.DatetimeIndex(sorted(days)))


@contextmanager
def _client(settings: PlayersSettings, reading: MatchesSettings) -> Iterator["Client | None"]:
    if reading.offline or not settings.source:
        yield None
        return
    from pitchcast.pipeline.sources.sites.http import Client

    pace, patience = reading.requests_per_second, reading.patience_seconds
    with closing(Client(requests_per_second=pace, patience_seconds=patience)) as client:
        yield client


def _while_fresh(rows: pd.DataFrame, stale_days: int, findings: Findings) -> pd.DataFrame:
    """Blank the news that was gathered too long before its match, or after it."""
    age = (rows["date"] - rows["updated"]).dt.days
    is_unusable = (age < 0) | (age > stale_days)
    cases = rows.loc[is_unusable, ["team", "date", "updated"]].drop_duplicates().to_numpy()
    findings.note(
        "warning",
        f"lists of players from after their match or over {stale_days} days before it, not used",
        (f"{team}, {day:%Y-%m-%d}: updated {updated:%Y-%m-%d}" for team, day, updated in cases),
    )
    rows = rows.copy()
    rows.loc[is_unusable, [*EARLY, "updated"]] = None
    return rows[~is_unusable | rows[["started", "minutes"]].notna().any(axis=1)]


def _spelt_as(rows: pd.DataFrame, matches: pd.DataFrame) -> pd.DataFrame:
    """`rows` with each club in the capitals and accents that `matches` give it."""
    clubs = pd.concat([matches["home_team"], matches["away_team"]]).unique()
    ours = {name_key(club): club for club in clubs}
    columns = ["home_team", "away_team", "team"]
    theirs = {club for column in columns for club in rows[column].dropna().unique()}
    changes = {club: ours.get(name_key(club), club) for club in theirs.difference(clubs)}
    return rows.replace(dict.fromkeys(columns, changes)) if changes else rows


def _joined(tables: list[pd.DataFrame], findings: Findings) -> pd.DataFrame:
    """One row for each player and match, with each value from the first table that has it."""
    tables = [table for table in tables if len(table)]
    known = players_table(pd.DataFrame())
    # The tables with ids come first, and of those the largest, so that others are matched to them.
    order = sorted(range(len(tables)), key=lambda at: -tables[at]["player"].count())
    for at in order:
        tables[at] = with_ids(tables[at], known, findings)
        known = pd.concat([known, tables[at].drop_duplicates(["team", "player"], keep="last")])
    rows = pd.concat(tables, ignore_index=True) if tables else known
    if rows.duplicated(KEY).any():
        rows = rows.groupby(KEY, sort=False, as_index=False).first()
    return players_table(rows).sort_values(KEY, ignore_index=True)
