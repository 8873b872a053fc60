"""The `matches` stage."""

import logging
from collections.abc import Sequence

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.findings import Note
from pitchcast.pipeline.matches.summary import describe_note
from pitchcast.pipeline.report.matches import describe_matches
from pitchcast.pipeline.sources.assembly import assemble
from pitchcast.pipeline.sources.collection import MatchData, collect
from pitchcast.pipeline.stages.context import Run, described_by

logger = logging.getLogger(__name__)


@described_by(describe_matches)
def get_matches(run: Run) -> MatchData:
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
    return MatchData(matches, [*collection.notes, *notes], collection.origin, leagues)


def _warn(notes: Sequence[Note]) -> None:
    for note in notes:
        if note.action == "warning":
            logger.warning("%s", describe_note(note))
