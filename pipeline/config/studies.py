"""The `goals` and `strengths` sections of the config."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveInt

from pitchcast.pipeline.config.base import Seasons, Settings, start_year


def _single_season(text: str) -> str:
    start_year(text)
    return text


Season = Annotated[Seasons, AfterValidator(_single_season)]
# Lets a club called 1860 be written without quotes.
Name = Annotated[str, Field(coerce_numbers_to_str=True, min_length=1)]
Wins = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class GoalsSettings(Settings):
    """One club's goal distribution."""

    club: Name | None = None
    """The club to study, in any common spelling. By default, the one that scored most."""

    season: Seasons | None = None
    """A season, or a span such as `2015/16..2019/20` to pool. By default, the latest."""


class TeamTotals(Settings):
    """One team's row of a table of win totals."""

    team: Name
    """The team's name, in any script."""

    wins: Annotated[dict[Season, Wins], Field(min_length=1)]
    """Wins by season, a draw counting half."""

    colour: str | None = None
    """The colour of its line."""


class StrengthsSettings(Settings):
    """Bradley-Terry strengths across seasons, from matches or from win totals."""

    seasons: Seasons | None = None
    """The seasons to rate, such as `2010/11..`. By default, all of them."""

    teams: list[Name] = Field(default_factory=list)
    """The teams in the chart. By default all, or of more than twelve the six strongest."""

    colours: dict[Name, str] = Field(default_factory=dict)
    """Line colours by team, such as `"#f27b00"` or `navy`."""

    totals: list[TeamTotals] = Field(default_factory=list)
    """Win totals of a league in which all pairs meet equally often. Used in place of matches."""

    totals_file: Path | None = None
    """A CSV or Excel file of such totals. Used in place of `totals` and of matches."""

    meetings: PositiveInt | None = None
    """How often each pair met in a season of totals. By default, worked out from the totals."""
