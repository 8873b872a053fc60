"""The `players` stage, which follows `matches` in any run that uses team news."""

import logging

import pandas as pd

from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.features.team_news_table import PlayerNews
from pitchcast.pipeline.matches.clubs import clubs_in, find_club
from pitchcast.pipeline.matches.summary import describe_note
from pitchcast.pipeline.report.team_news import describe_players
from pitchcast.pipeline.sources.players.collection import collect_players
from pitchcast.pipeline.sources.players.names import absent_rows
from pitchcast.pipeline.stages.context import Run, described_by

logger = logging.getLogger(__name__)


@described_by(describe_players)
def get_players(run: Run, matches: pd.DataFrame) -> PlayerNews:
    """The players of `matches`, as they were known on the run's date."""
    config, settings = run.config, run.config.players
    if not (settings.files or settings.source):
        raise SettingError(
            "players",
            "team news needs a players table to learn from. Set players.files, or for the "
            "Premier League players.source=archives.",
        )
    as_of = run.today if run.backdated else None
    level = config.news_level
    data = collect_players(settings, config.matches, matches, level, cache=run.cache, as_of=as_of)
    try:
        absences = [
            each.model_copy(update={"team": each.team and _club(each.team, matches, run)})
            for each in settings.absent
        ]
        absent = absent_rows(absences, data.table, matches)
    except InputError as error:
        raise SettingError("players.absent", str(error)) from error
    news = PlayerNews(data, absent, matches, level)
    for note in [*data.notes, *news.fixtures.notes]:
        if note.action == "warning":
            logger.warning("%s", describe_note(note))
    if news.fixtures.columns.isna().all(axis=None):
        logger.warning("No match has team news: the players table holds no whole squad for any.")
    return news


def _club(typed: str, matches: pd.DataFrame, run: Run) -> str:
    return find_club(typed, clubs_in(matches), run.config.matches.aliases)
