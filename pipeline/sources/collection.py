"""The documents that a config's `matches` section asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial

import pandas as pd

from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError, UnreachableError
from pitchcast.pipeline.matches.findings import Findings, Note
from pitchcast.pipeline.matches.leagues import DEFAULT_LEAGUE, pyramid
from pitchcast.pipeline.matches.seasons import season_name
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.files import EMBEDDED_LEAGUE, embedded_document, file_documents
from pitchcast.pipeline.sources.sites import checks, international, store
from pitchcast.pipeline.sources.sites.copies import stored_copy, usable_contents
from pitchcast.pipeline.sources.sites.download import Entry, OldApiError
from pitchcast.pipeline.sources.sites.fetching import WAYS_FORWARD, update_store
from pitchcast.pipeline.sources.sites.planning import Need, plan, uncovered


@dataclass(frozen=True)
class Collection:
    documents: list[Document]
    origin: str
    """A phrase such as `3 files` or `the store`."""
    notes: list[Note] = field(default_factory=list)


@dataclass(frozen=True)
class MatchData:
    """The match table of a run, and where it came from."""

    table: pd.DataFrame
    notes: list[Note]
    origin: str
    leagues: list[str]
    """The leagues that the config asks for, as the table's `league` column spells them."""


def collect(
    settings: MatchesSettings, leagues: Sequence[str], today: date, *, train: str | None = None
) -> Collection:
    """Find the documents, and download what the store lacks.

    `train` is the config's training seasons, for the advice that is given if early ones are gone.
    """
    if settings.files:
        documents = file_documents(settings.files, leagues[0] if leagues else "")
        return Collection(documents, f"{len(documents)} file{'s' * (len(documents) > 1)}")

    needs: dict[Entry, Need] = {}
    stored: list[Entry] = []
    embedded = False
    nations = "international" in settings.source
    if nations:
        needs = {each.entry: Need(each, True) for each in international.downloads(settings)}
    for league in leagues or ([] if nations else [DEFAULT_LEAGUE]):
        planned = plan(settings, league, today)
        local = _local_entries(league) if "local" in settings.source else []
        wants_embedded = "embedded" in settings.source or ("local" in settings.source and not local)
        if wants_embedded and league == EMBEDDED_LEAGUE:
            embedded = True
        elif not (planned or local or nations):
            raise (
                _nothing_stored(league)
                if "local" in settings.source
                else uncovered(settings, league)
            )
        stored += local
        for need in planned:  # One league's neighbour may be another of the leagues.
            if need.required or need.download.entry not in needs:
                needs[need.download.entry] = need

    findings = Findings()
    try:
        downloaded = update_store(list(needs.values()), settings, findings)
    except OldApiError as error:
        raise _later_start(error, settings.seasons, train) from error
    origins = list(dict.fromkeys(entry.site.name for entry in downloaded))
    copies = {
        entry: stored_copy(entry, partial(checks.summarise, entry))
        for entry in stored
        if entry not in needs
    }
    documents = _documents(downloaded | usable_contents(copies, findings))
    if stored:
        origins.append("the store")
    if embedded:
        documents.append(embedded_document())
        origins.append("the embedded results")
    if not documents:
        cases = [case for note in findings.notes for case in note.examples]
        raise UnreachableError(f"None of these could be had: {'; '.join(cases)}\n{WAYS_FORWARD}")
    return Collection(documents, " and ".join(origins), findings.notes)


def _documents(contents: dict[Entry, bytes]) -> list[Document]:
    pair = (international.RESULTS, international.SHOOTOUTS)
    documents = [store.as_document(*item) for item in contents.items() if item[0] not in pair]
    if international.RESULTS in contents:
        documents.append(international.as_document(*(contents[entry] for entry in pair)))
    return documents


def _local_entries(league: str) -> list[Entry]:
    if not store.stored_entries(league):
        return []
    return [
        entry for division in [*pyramid(league), ""] for entry in store.stored_entries(division)
    ]


def _nothing_stored(league: str) -> InputError:
    return InputError(
        f"Nothing has been downloaded for league {league!r}, and the embedded results are the "
        f"Premier League's. Run `pitchcast fetch football-data --league {league}`, or give files "
        "with --matches."
    )


def _later_start(error: OldApiError, seasons: str | None, train: str | None) -> UnreachableError:
    first = season_name(error.first_year)

    def from_first(span: SeasonSpan) -> str:
        return f"{first}..{season_name(max(span.last, error.first_year)) if span.last else ''}"

    options = [f"--set matches.seasons={from_first(SeasonSpan.parse(seasons or '..'))}"]
    if train and (SeasonSpan.parse(train).first or 0) < error.first_year:
        options.append(f"--set split.train={from_first(SeasonSpan.parse(train))}")
    return UnreachableError(
        f"{error}\nTo train from {first} instead, add:\n  {' '.join(options)}\n{WAYS_FORWARD}"
    )
