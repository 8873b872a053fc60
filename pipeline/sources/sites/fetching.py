"""Bringing the store up to date, and deciding which failures a run can go on from."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import repeat

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import PitchcastError, UnreachableError
from pitchcast.pipeline.execution.progress import Advance, progress
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.sources.sites import store
from pitchcast.pipeline.sources.sites.checks import require_no_worse
from pitchcast.pipeline.sources.sites.copies import Copy, best_copy, checked_copy, usable_contents
from pitchcast.pipeline.sources.sites.download import (
    BadResponseError,
    Download,
    Entry,
    OldApiError,
    UnusableFileError,
)
from pitchcast.pipeline.sources.sites.planning import Need

UNSAVED = "downloads that could not be stored"

logger = logging.getLogger(__name__)

WAYS_FORWARD = (
    "What was already downloaded is kept. To go on without the site:\n"
    "  use your own files, with --matches PATH\n"
    "  or use the results that ship with pitchcast: pitchcast run quickstart"
)


def update_store(
    needs: Sequence[Need], settings: MatchesSettings, findings: Findings
) -> dict[Entry, bytes]:
    """Download what is absent, damaged or out of date, and return all that can then be used."""
    copies = {need.download.entry: best_copy(need.download) for need in needs}
    due = [need for need in needs if _is_due(need, copies[need.download.entry], settings)]
    if settings.offline:
        for need in due:
            error = UnreachableError("--offline rules out a download.")
            _go_on_without(need, copies[need.download.entry], error, findings)
    elif due:
        _announce(due, settings)
        copies |= _download(due, copies, settings, findings)
    return usable_contents(copies, findings)


def _is_due(need: Need, copy: Copy, settings: MatchesSettings) -> bool:
    entry = need.download.entry
    lacking = copy.content is None and need.required and not need.download.may_not_exist
    if lacking or copy.damage or copy.shortfall:
        return True
    return not store.is_current(entry, settings.refresh_hours)


def _announce(due: Sequence[Need], settings: MatchesSettings) -> None:
    for site in dict.fromkeys(need.download.entry.site for need in due):
        if site.terms and not (store.store_folder() / site.source).exists():
            logger.info(
                "First download from %s, which restricts how its data may be used: %s",
                site.name,
                site.terms,
            )
    requests = sum(need.download.steps for need in due)
    minutes = requests / settings.requests_per_second / 60
    if minutes >= 1:
        logger.info(
            "About %s requests are needed. At %g a second, that takes %.0f minutes or more. "
            "You can stop at any time, and the next run resumes.",
            f"{requests:,}",
            settings.requests_per_second,
            minutes,
        )


def _download(
    due: Sequence[Need], copies: Mapping[Entry, Copy], settings: MatchesSettings, findings: Findings
) -> dict[Entry, Copy]:
    """Returns the downloads that were accepted."""
    from pitchcast.pipeline.sources.sites.http import Client

    client = Client(
        requests_per_second=settings.requests_per_second,
        patience_seconds=settings.patience_seconds,
    )
    accepted, old_api_failure = {}, None
    total = sum(need.download.steps for need in due)
    with closing(client), progress("Downloading", total) as advance:
        for need in due:
            entry, steps = need.download.entry, repeat(advance, need.download.steps)
            copy = copies[entry]
            try:
                content = need.download.fetch(client, _one_of(steps))
                accepted[entry] = _checked(need.download, content, copy)
                _save(entry, accepted[entry], findings)
            except OldApiError as error:
                if copy.content:
                    _go_on_without(need, copy, error, findings)
                else:
                    # The later seasons are needed whatever the user decides, so get them first.
                    if old_api_failure is None:
                        logger.warning("%s Going on with the later seasons.", error)
                    old_api_failure = error
            except store.StoreError as error:
                # premierleague.com's answers are too many to fetch without keeping them.
                if not copy.content:
                    raise
                _go_on_without(need, copy, error, findings)
            except UnreachableError as error:
                _go_on_without(need, copy, error, findings)
                if _is_missing(error) and not store.holds(entry):
                    with suppress(store.StoreError):
                        store.save(entry, None)
            for step in steps:
                step()
    if old_api_failure:
        raise old_api_failure
    return accepted


def _checked(download: Download, content: bytes, copy: Copy) -> Copy:
    """A response, if it is usable and no worse than the copy that we have."""
    try:
        summary = copy.summary if content == copy.content else download.summarise(content)
        require_no_worse(summary, copy.summary)
    except UnusableFileError as error:
        raise BadResponseError(f"{download.address} {error}.", missing=error.missing) from error
    return checked_copy(download.entry, content, summary)


def _save(entry: Entry, copy: Copy, findings: Findings) -> None:
    """A run can use a download that it could not store, as when the home folder is read-only."""
    try:
        store.save(entry, copy.content)
    except store.StoreError as error:
        findings.note("warning", UNSAVED, [str(error)])
    else:
        store.summary(entry, copy.content or b"", lambda _: copy.summary)


def _one_of(steps: Iterator[Advance]) -> Advance:
    """Takes one of a download's steps. Their number is an estimate, so they may run out."""
    return lambda: next(steps, lambda: None)()


def _go_on_without(need: Need, copy: Copy, error: PitchcastError, findings: Findings) -> None:
    """Note that a download failed, or raise if the run cannot do without it."""
    entry = need.download.entry
    if copy.content:
        case = f"{entry} {_age(entry, copy)}: {error}"
        findings.note("warning", "downloads that could not be refreshed", [case])
    elif need.required and not _does_not_exist(need.download, error):
        state = f"in the store {copy.damage}" if copy.damage else "is not in the store"
        raise UnreachableError(f"{entry} {state}: {error}\n{WAYS_FORWARD}") from error


def _does_not_exist(download: Download, error: PitchcastError) -> bool:
    """Whether the site says, now or when it was last asked, that it has no such season."""
    said_before = store.checked(download.entry) is not None and not store.holds(download.entry)
    return download.may_not_exist and (said_before or _is_missing(error))


def _is_missing(error: PitchcastError) -> bool:
    return isinstance(error, BadResponseError) and error.missing


def _age(entry: Entry, copy: Copy) -> str:
    if copy.is_embedded:
        return f"is the copy that ships with pitchcast, up to {copy.summary.last_result}"
    when = store.checked(entry) or datetime.fromtimestamp(store.path_of(entry).stat().st_mtime, UTC)
    hours = (datetime.now(UTC) - when).total_seconds() / 3600
    age = f"{hours:.0f} hours" if hours < 48 else f"{hours / 24:.0f} days"
    return f"is {age} old, from {when:%Y-%m-%d}"
