"""A run's players, joined to its match table."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from pitchcast.pipeline.config.players import TeamNewsLevel
from pitchcast.pipeline.features.team_news import NEWS_COLUMNS, FixtureNews
from pitchcast.pipeline.sources.players.collection import PlayersData


@dataclass(frozen=True, eq=False)
class PlayerNews:
    """The players and typed absences of a match table. `replace` gives that of another table."""

    data: PlayersData
    absent: pd.DataFrame
    """Typed absences, as rows of the players table."""
    matches: pd.DataFrame
    level: TeamNewsLevel

    @cached_property
    def fixtures(self) -> FixtureNews:
        return FixtureNews(self.matches, self.data.table, self.level, self.absent)

    @property
    def joined(self) -> pd.DataFrame:
        """The match table with the `news_` columns."""
        return self.matches.drop(columns=NEWS_COLUMNS, errors="ignore").join(self.fixtures.columns)
