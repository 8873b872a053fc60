"""The `matches` stage."""

import logging
from collections.abc import Sequence

from pitchcast.pipeline.config.sources import ALL_LEAGUES, describe_file
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.findings import Note
from pitchcast.pipeline.matches.leagues import LEAGUES
from pitchcast.pipeline.matches.summary import describe_note
from pitchcast.pipeline.report.matches import describe_matches
from pitchcast.pipeline.sources.assembly import assemble
from pitchcast.pipeline.sources.collection import MatchData, collect
from pitchcast.pipeline.sources.selection import choose_leagues, named_leagues
from pitchcast.pipeline.sources.sites.planning import plan
from pitchcast.pipeline.sources.sites.store import stored_entries
from pitchcast.pipeline.stages.context import Run, described_by

logger = logging.getLogger(__name__)


@described_by(describe_matches)
def get_matches(run: Run) -> MatchData:
    """The match table for the config's leagues, with those that a country or a club links."""
    settings, asked = run.config.matches, run.config.leagues
    collection = collect(settings, _to_collect(run), run.today, train=run.config.split.train)
    _warn(collection.notes)
    matches, notes = run.cache.call(
        assemble,
        collection.documents,
        # The documents already stand for any frames, which need not be hashed twice.
        settings.model_copy(update={"files": list(map(describe_file, settings.files))}),
        today=run.today,
        leagues=asked,
        keep=run.config.features.known_before,
    )
    if matches.empty:
        raise InputError(
            f"The data hold no results or fixtures in {settings.seasons or 'any season'}; a past "
            "match with no score is neither. `pitchcast matches` shows how a file is read."
        )
    leagues = choose_leagues(asked, list(matches["league"].unique()))
    _warn(notes)
    return MatchData(matches, [*collection.notes, *notes], collection.origin, leagues)


def _to_collect(run: Run) -> list[str]:
    """The leagues to get. Of a site or the store, `all` means every one that it has."""
    settings = run.config.matches
    if settings.files or ALL_LEAGUES not in run.config.leagues:
        return named_leagues(run.config.leagues)
    return [
        league
        for league in LEAGUES
        if plan(settings, league, run.today)
        or ("local" in settings.source and stored_entries(league))
    ]


def _warn(notes: Sequence[Note]) -> None:
    for note in notes:
        if note.action == "warning":
            logger.warning("%s", describe_note(note))
