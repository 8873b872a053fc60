"""Team news for a user's own frames of matches and fixtures."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TypeAlias, get_args

import numpy as np
import pandas as pd
from pydantic import ValidationError

from pitchcast.pipeline.config.players import PlayersSettings, TeamNewsLevel
from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.features.team_news import NEWS_COLUMNS, FixtureNews
from pitchcast.pipeline.matches.clubs import canonical_club
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.matches.summary import describe_note
from pitchcast.pipeline.sources.dates import UnclearDatesError, parse_dates
from pitchcast.pipeline.sources.players.collection import collect_players
from pitchcast.pipeline.sources.players.names import absent_rows

logger = logging.getLogger(__name__)

Players: TypeAlias = pd.DataFrame | str | PathLike[str]
_FIXTURE = ["date", "home_team", "away_team"]


def add_team_news(
    matches: pd.DataFrame,
    players: Players | Sequence[Players],
    *,
    team_news: TeamNewsLevel = "availability",
    history: pd.DataFrame | None = None,
    absent: Sequence[str | Mapping[str, object]] = (),
) -> pd.DataFrame:
    """A copy of `matches` with the `news_` columns that the `TeamNews` forecaster reads.

    Args:
        matches: Results, fixtures or both, with `date`, `home_team` and `away_team`. A row with
            no `home_goals` is a fixture, and nothing is learned from its players' minutes.
        players: Players tables and saved `bootstrap-static` files, as frames or paths.
        team_news: What a row's columns may know of its own match.
        history: The earlier results, if `matches` does not hold them.
        absent: Players who miss their club's first fixture, as in the config's `players.absent`.
    """
    if team_news not in get_args(TeamNewsLevel):
        advice = suggestion(str(team_news), get_args(TeamNewsLevel))
        raise InputError(f"team_news cannot be {team_news!r}. {advice}")
    plain = matches.drop(columns=NEWS_COLUMNS, errors="ignore")
    if team_news == "none":
        return plain
    try:
        settings = PlayersSettings.model_validate({"files": players, "absent": absent})
    except ValidationError as error:
        first = error.errors()[0]
        argument = "absent" if first["loc"][0] == "absent" else "players"
        raise InputError(f"{argument}: {first['msg'].removeprefix('Value error, ')}") from error

    table = _match_table(matches, "matches")
    if history is not None:
        earlier = _match_table(history, "history").dropna(subset="home_goals")
        is_own = pd.MultiIndex.from_frame(earlier[_FIXTURE]).isin(table.set_index(_FIXTURE).index)
        table = pd.concat([table, earlier[~is_own]], ignore_index=True)
    if not is_played(table).any():
        raise InputError(
            "Team news is measured against the clubs' earlier line-ups, so it needs their earlier "
            "matches. Pass those as history=, or in one frame with the fixtures."
        )
    cache = Cache(enabled=False)
    data = collect_players(settings, MatchesSettings(), table, team_news, cache=cache)
    news = FixtureNews(
        table, data.table, team_news, absent_rows(settings.absent, data.table, table)
    )
    for note in [*data.notes, *news.notes]:
        if note.action == "warning":
            logger.warning("%s", describe_note(note))
    values = news.columns.to_numpy()[: len(matches)]
    return plain.assign(**dict(zip(NEWS_COLUMNS, values.T, strict=True)))


def _match_table(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    for column in _FIXTURE:
        if column not in frame or frame[column].isna().any():
            raise InputError(f"{name} needs a {column} in every row. `read_matches` gives them.")
    try:
        dates = parse_dates(frame["date"].astype("str").tolist())
    except UnclearDatesError as error:
        raise InputError(f"The dates of {name}: {error}") from error
    if np.isnat(dates).any():
        raise InputError(f"{name} has the date {frame['date'][np.isnat(dates)].iloc[0]!r}.")
    table = frame.reindex(columns=["league", "season", *_FIXTURE, "home_goals"])
    for side in ("home_team", "away_team"):
        table[side] = table[side].map(
            {one: canonical_club(str(one)) for one in table[side].unique()}
        )
    return table.assign(date=dates.astype("datetime64[s]")).reset_index(drop=True)
