"""The documents that a config's `matches` section asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pitchcast.pipeline.matches.findings import Note
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.files import embedded_document, file_documents
from pitchcast.pipeline.sources.settings import MatchesSettings


@dataclass(frozen=True)
class Collection:
    documents: list[Document]
    origin: str
    notes: list[Note] = field(default_factory=list)


def collect(settings: MatchesSettings, leagues: Sequence[str]) -> Collection:
    if settings.files:
        documents = file_documents(settings.files, leagues[0])
        return Collection(documents, f"{len(documents)} file{'s' * (len(documents) > 1)}")
    return Collection([embedded_document()], "the embedded results")
