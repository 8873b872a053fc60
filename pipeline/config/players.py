"""The `players:` section of the config."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pitchcast.pipeline.config.base import Seasons, Settings
from pitchcast.pipeline.config.sources import File, listed_files

TeamNewsLevel = Literal["none", "availability", "lineups"]
PlayerColumn = Literal[
    "date",
    "updated",
    "home_team",
    "away_team",
    "team",
    "player",
    "name",
    "position",
    "availability",
    "price",
    "selected",
    "transfers_in",
    "transfers_out",
    "started",
    "minutes",
    "red_cards",
    "xg",
    "xa",
]


class Absence(Settings):
    """A player who will not play."""

    name: str
    """His name, or enough of it to tell him from the others."""
    team: str | None = None
    """His club, if others share the name."""
    until: date | None = None
    """The last day of his absence. By default he misses his club's next fixture."""


_OneOrMore = BeforeValidator(listed_files)
_Absence = Annotated[Absence, BeforeValidator(lambda v: {"name": v} if isinstance(v, str) else v)]


class PlayersSettings(Settings):
    """Where news of players comes from. How to download is set under `matches`."""

    files: Annotated[list[File], _OneOrMore] = Field(default=[])
    """Players tables, or `bootstrap-static` files that you saved from Fantasy Premier League."""

    source: Annotated[list[Literal["archives", "premierleague"]], _OneOrMore] = Field(default=[])
    """What to download for the Premier League: the public `archives` of Fantasy Premier League,
    and today's line-ups from `premierleague`."""

    seasons: Seasons = "2016/17.."
    """The seasons to take from the archives."""

    absent: Annotated[list[_Absence], _OneOrMore] = Field(default=[])
    """Players who will miss coming fixtures: names, or `{name: ..., team: ..., until: ...}`."""

    columns: dict[PlayerColumn, str] = Field(default={})
    """What your files call our columns, such as `{minutes: Min}`."""

    stale_days: Annotated[int, Field(ge=0, le=365)] = 10
    """News that was gathered more days than this before a fixture is not used for it."""

    archives_url: str = Field("https://raw.githubusercontent.com", pattern=r"^https?://\S+$")
    """The base address of the archives."""

    @property
    def are_given(self) -> bool:
        return bool(self.files or self.source or self.absent)
