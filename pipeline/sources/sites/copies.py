"""The best copy that we already have of a download, and what is wrong with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.sources.sites import store
from pitchcast.pipeline.sources.sites.download import Download, Entry, Summary, UnusableFileError


@dataclass(frozen=True)
class Copy:
    """A checked file. `damage` and `shortfall` are phrases that go on from its name."""

    content: bytes | None = field(default=None, repr=False)
    """None if there is no file that can be used."""
    summary: Summary = field(default_factory=Summary)
    damage: str = ""
    """Why the file in the store cannot be used, if there is one."""
    shortfall: str = ""
    """What it lacks, if its season is over."""
    is_embedded: bool = False


def stored_copy(entry: Entry, summarise: Callable[[bytes], Summary]) -> Copy:
    """Stored files are checked like responses, since version 0.1 stored some that were cut."""
    if not store.holds(entry):
        return Copy()
    content = store.read(entry)
    try:
        summary = store.summary(entry, content, summarise)
    except UnusableFileError as error:
        return Copy(damage=str(error))
    return checked_copy(entry, content, summary)


def checked_copy(entry: Entry, content: bytes, summary: Summary) -> Copy:
    is_over = entry.year and store.is_over(entry.year, datetime.now(UTC))
    return Copy(content, summary, shortfall=summary.shortfall if is_over else "")


def best_copy(download: Download) -> Copy:
    """The stored copy, unless an embedded one has later results."""
    stored = stored_copy(download.entry, download.summarise)
    if download.embedded is None:
        return stored
    content, summary = download.embedded()
    if stored.summary.last_result >= summary.last_result:
        return stored
    return replace(stored, content=content, summary=summary, is_embedded=True)


def usable_contents(copies: Mapping[Entry, Copy], findings: Findings) -> dict[Entry, bytes]:
    """The content of each copy that has any, with a warning for those that are absent or short."""
    absent = [
        f"{entry} {copy.damage}".strip() for entry, copy in copies.items() if not copy.content
    ]
    findings.note("warning", "files that could not be had, and were left out", absent)
    short = [f"{entry} {copy.shortfall}" for entry, copy in copies.items() if copy.shortfall]
    findings.note(
        "warning", "finished seasons that are incomplete, until a download has more", short
    )
    return {entry: copy.content for entry, copy in copies.items() if copy.content}
