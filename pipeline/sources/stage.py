"""The `matches` stage."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.findings import Note
from pitchcast.pipeline.matches.summary import describe_note, notes_table, overview
from pitchcast.pipeline.report.content import Section, Table
from pitchcast.pipeline.sources.assembly import assemble
from pitchcast.pipeline.sources.collection import collect

if TYPE_CHECKING:
    from pitchcast.pipeline.running.context import Run

logger = logging.getLogger(__name__)


def get_matches(run: "Run") -> pd.DataFrame:
    """The match table for the config's leagues, with their countries' other divisions."""
    settings, leagues = run.config.matches, run.config.leagues
    collection = collect(settings, leagues, run.today, train=run.config.split.train)
    _warn(collection.notes)
    matches, notes = run.cache.call(
        assemble, collection.documents, settings, today=run.today, leagues=leagues
    )
    if absent := sorted(set(leagues) - set(matches["league"].unique())):
        raise InputError(
            f"The data hold no results or fixtures of league {', '.join(absent)} in "
            f"{settings.seasons or 'any season'}; a past match with no score is neither. Check "
            "matches.seasons, and if the goals are in columns of another name, set "
            "matches: {columns: {home_goals: YOUR NAME, away_goals: YOUR NAME}}"
        )
    _warn(notes)
    run.facts["source"] = collection.origin
    run.sections.append(_section(matches, [*collection.notes, *notes], collection.origin))
    return matches


def _warn(notes: Sequence[Note]) -> None:
    for note in notes:
        if note.action == "warning":
            logger.warning("%s", describe_note(note))


def _section(matches: pd.DataFrame, notes: Sequence[Note], origin: str) -> Section:
    items: list[str | Table] = [
        f"The matches come from {origin}.",
        Table("matches_read", "Matches read", overview(matches)),
    ]
    if notes:
        items.append(Table("data_notes", "What was changed, and why", notes_table(notes)))
    else:
        items.append("Nothing was dropped, blanked or merged.")
    return Section("The data", items, order=90)
