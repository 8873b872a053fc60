"""Downloads on disk, as the sites sent them.

    downloads/v1/<source>/<league>/<file>           a table that the file reader understands
    downloads/v1/<source>/<league>/.<file>.checked  when the site was last asked for it
    downloads/v1/<source>/<league>/.<file>.summary  what the file holds; made again if it is absent

A change to this arrangement takes a new version, and must keep reading the old ones.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pitchcast.pipeline.errors import PitchcastError
from pitchcast.pipeline.execution.storage import data_folder, write_whole
from pitchcast.pipeline.matches.leagues import CUPS
from pitchcast.pipeline.matches.seasons import season_name
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.files import SUFFIXES
from pitchcast.pipeline.sources.sites.competitions import TOURNAMENTS, as_cup_table
from pitchcast.pipeline.sources.sites.download import SITES, Entry, Summary
from pitchcast.pipeline.sources.tabular import read_bytes

FORMAT_VERSION = 1


class StoreError(PitchcastError):
    """The store cannot be written."""


def store_folder() -> Path:
    return data_folder() / "downloads" / f"v{FORMAT_VERSION}"


def path_of(entry: Entry) -> Path:
    return store_folder() / str(entry)


def holds(entry: Entry) -> bool:
    return path_of(entry).is_file()


def stored_entries(league: str) -> list[Entry]:
    """All that any site has given for a league; for an empty name, the lists of fixtures."""
    return [
        Entry(site, league, path.name)
        for site in SITES
        for path in sorted((store_folder() / site.source).glob("*/*" if league else "*"))
        if path.suffix in SUFFIXES and (not league or path.parent.name == league)
    ]


def read(entry: Entry) -> bytes:
    return read_bytes(path_of(entry))


def as_document(entry: Entry, content: bytes) -> Document:
    is_tournament = entry.league in TOURNAMENTS
    season = season_name(entry.year, calendar_year=is_tournament) if entry.year else ""
    if entry.year and (is_tournament or entry.league in CUPS):
        content = as_cup_table(content, str(entry), entry.league, entry.year)
    return Document(str(entry), content, entry.league, season, entry.site.layout)


def summary(entry: Entry, content: bytes, summarise: Callable[[bytes], Summary]) -> Summary:
    """`summarise(content)`, which reads the whole file, and so is kept beside the entry."""
    path, digest = _beside(entry, "summary"), hashlib.sha256(content).hexdigest()
    with suppress(OSError, ValueError, KeyError, TypeError):
        return Summary(**json.loads(path.read_bytes())[digest])
    made = summarise(content)
    with suppress(OSError):
        write_whole(path, json.dumps({digest: asdict(made)}).encode(), durable=False)
    return made


def save(entry: Entry, content: bytes | None) -> None:
    """Store what the site sent, or with None just that it had nothing."""
    if content is not None:
        write(path_of(entry), content)
    # Written second, so that a crash in between costs only a refresh.
    write(_beside(entry, "checked"), datetime.now(UTC).isoformat().encode())


def write(path: Path, content: bytes, *, durable: bool = True) -> None:
    try:
        # A file that is a symbolic link stays one.
        write_whole(Path(os.path.realpath(path)), content, durable=durable)
    except OSError as error:
        raise StoreError(
            f"{path} cannot be written: {error.strerror}. Earlier downloads are intact. Make room, "
            "or set PITCHCAST_DATA_DIR to another folder, and run again."
        ) from error


def checked(entry: Entry) -> datetime | None:
    try:
        return datetime.fromisoformat(
            _beside(entry, "checked").read_text(encoding="ascii")
        ).astimezone(UTC)
    except (OSError, ValueError):
        return None


def is_current(entry: Entry, refresh_hours: float) -> bool:
    """Whether the site was asked lately, or gave the season after it had ended."""
    when = checked(entry)
    if when is None:
        return False
    if entry.year and holds(entry) and is_over(entry.year, when):
        return True
    return 0 <= (datetime.now(UTC) - when) / timedelta(hours=1) < refresh_hours


def is_over(year: int, when: datetime) -> bool:
    # Late enough even for 2019/20.
    return when >= datetime(year + 1, 9, 1, tzinfo=UTC)


def _beside(entry: Entry, kind: str) -> Path:
    return path_of(entry).with_name(f".{entry.file}.{kind}")
