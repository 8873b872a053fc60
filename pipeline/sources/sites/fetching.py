"""Bringing the store up to date, and deciding which failures a run can go on from."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import repeat

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import UnreachableError
from pitchcast.pipeline.execution.progress import Advance, progress
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.sources.sites import store
from pitchcast.pipeline.sources.sites.download import BadResponseError, Entry, OldApiError
from pitchcast.pipeline.sources.sites.planning import Need

logger = logging.getLogger(__name__)

WAYS_FORWARD = (
    "What was already downloaded is kept. To go on without the site:\n"
    "  use your own files, with --matches PATH\n"
    "  or use the results that ship with pitchcast: pitchcast run quickstart"
)


def update_store(
    needs: Sequence[Need], settings: MatchesSettings, findings: Findings
) -> list[Entry]:
    """Download what is absent or out of date, and return the entries that are then in the store."""
    due = [need for need in needs if _is_due(need, settings)]
    if settings.offline:
        for need in due:
            _go_on_without(need, UnreachableError("--offline rules out a download."), findings)
    elif due:
        _announce(due, settings)
        _download(due, settings, findings)
    entries = [need.download.entry for need in needs]
    absent = [str(entry) for entry in entries if not store.holds(entry)]
    findings.note("warning", "files that could not be had, and were left out", absent)
    return list(filter(store.holds, entries))


def _is_due(need: Need, settings: MatchesSettings) -> bool:
    entry = need.download.entry
    lacking = need.required and not store.holds(entry)
    return lacking or not store.is_current(entry, settings.refresh_hours)


def _announce(due: Sequence[Need], settings: MatchesSettings) -> None:
    for site in dict.fromkeys(need.download.entry.site for need in due):
        if not (store.store_folder() / site.source).exists():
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


def _download(due: Sequence[Need], settings: MatchesSettings, findings: Findings) -> None:
    from pitchcast.pipeline.sources.sites.http import Client

    client = Client(
        requests_per_second=settings.requests_per_second,
        patience_seconds=settings.patience_seconds,
    )
    old_api_failure = None
    total = sum(need.download.steps for need in due)
    with closing(client), progress("Downloading", total) as advance:
        for need in due:
            entry, steps = need.download.entry, repeat(advance, need.download.steps)
            try:
                store.save(entry, need.download.fetch(client, _one_of(steps)))
            except OldApiError as error:
                if store.holds(entry):
                    _go_on_without(need, error, findings)
                else:
                    # The later seasons are needed whatever the user decides, so get them first.
                    if old_api_failure is None:
                        logger.warning("%s Going on with the later seasons.", error)
                    old_api_failure = error
            except UnreachableError as error:
                _go_on_without(need, error, findings)
                if isinstance(error, BadResponseError) and error.missing and not store.holds(entry):
                    store.save(entry, None)
            for step in steps:
                step()
    if old_api_failure:
        raise old_api_failure


def _one_of(steps: Iterator[Advance]) -> Advance:
    """Takes one of a download's steps. Their number is an estimate, so they may run out."""
    return lambda: next(steps, lambda: None)()


def _go_on_without(need: Need, error: UnreachableError, findings: Findings) -> None:
    entry = need.download.entry
    if store.holds(entry):
        case = f"{entry} is {_age(entry)}: {error}"
        findings.note("warning", "downloads that could not be refreshed", [case])
    elif need.required:
        raise UnreachableError(f"{entry} is not in the store: {error}\n{WAYS_FORWARD}") from error


def _age(entry: Entry) -> str:
    when = store.checked(entry) or datetime.fromtimestamp(store.path_of(entry).stat().st_mtime, UTC)
    hours = (datetime.now(UTC) - when).total_seconds() / 3600
    age = f"{hours:.0f} hours" if hours < 48 else f"{hours / 24:.0f} days"
    return f"{age} old, from {when:%Y-%m-%d}"
