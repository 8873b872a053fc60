"""The report's account of the players."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.execution.cache import digest
from pitchcast.pipeline.features.team_news_table import PlayerNews
from pitchcast.pipeline.matches.summary import notes_table
from pitchcast.pipeline.report.content import Content, RunInfo, Section, Table

_SEEN = {
    "availability": "who was available for it, but not its line-ups",
    "lineups": "who was available for it, and its line-ups where they were announced",
}


def describe_players(info: RunInfo, news: PlayerNews) -> Content:
    notes = [*news.data.notes, *news.fixtures.notes]
    seasons = _coverage(news)
    items: list[str | Table] = [
        f"With team_news: {news.level}, a forecast knows who played in earlier matches and "
        f"{_SEEN[news.level]}. The players table has {len(news.data.table):,} rows, and "
        f"{seasons['with_news'].sum():,} matches have news."
    ]
    if len(seasons):
        items.append(Table("team_news_seasons", "Matches with team news", seasons))
    if notes:
        items.append(Table("player_notes", "What was changed or left out", notes_table(notes)))
    facts = {"team_news": news.level, "players_hash": digest(news.data.table)}
    return Content([Section("The players", items, order=91)], facts=facts)


def _coverage(news: PlayerNews) -> pd.DataFrame:
    """For each season with any news: its matches, and how many have each kind."""
    everything = np.arange(len(news.matches))
    squads = news.fixtures.squads(everything)
    kinds = {
        "with_availability": squads["availability"].notna(),
        "with_line_ups": squads["is_announced"],
    }
    flags = news.matches[["league", "season"]].assign(
        matches=1,
        with_news=news.fixtures.columns.notna().any(axis=1),
        **{name: np.isin(everything, squads.loc[has, "match"]) for name, has in kinds.items()},
    )
    seasons = flags.groupby(["league", "season"], as_index=False).sum()
    if news.level != "lineups":
        seasons = seasons.drop(columns="with_line_ups")
    return seasons[seasons["with_news"] > 0]
