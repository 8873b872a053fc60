"""The `goals` and `strengths` sections of the config."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt

from pitchcast.pipeline.config.base import Seasons, Settings

# Lets a club called 1860 be written without quotes.
Name = Annotated[str, Field(coerce_numbers_to_str=True, min_length=1)]
Wins = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class GoalsSettings(Settings):
    """One club's goal distribution."""

    club: Name | None = None
    """The club to study, in any common spelling. By default, the one that scored most."""

    season: Seasons | None = None
    """A season, or a span such as `2015/16..2019/20` to pool. By default, the latest."""


class StrengthsSettings(Settings):
    """Bradley-Terry strengths across seasons, from matches or from win totals."""

    seasons: Seasons | None = None
    """The seasons to rate, such as `2010/11..`. By default, all of them."""

    teams: list[Name] = []
    """The teams in the chart. By default, the six with the most strength over those seasons."""

    colours: dict[Name, str] = {}
    """Line colours by team, such as `"#f27b00"` or `navy`."""

    totals: dict[Name, dict[Seasons, Wins]] = {}
    """Wins by team and season, a draw counting half. Used in place of matches."""

    totals_file: Path | None = None
    """A CSV or Excel file of such totals. Used in place of `totals` and of matches."""

    meetings: PositiveInt | None = None
    """How often each pair met in a season of totals. By default, worked out from the totals."""
