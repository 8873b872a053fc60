"""The config's sections on coming fixtures and the season's end."""

from typing import Annotated

from pydantic import Field, StrictInt

from pitchcast.models.competition import TieBreak
from pitchcast.pipeline.config.base import Count, Seasons, Settings

Goals = Annotated[StrictInt, Field(ge=0, le=99)]


class ForecastSettings(Settings):
    """Coming fixtures."""

    days: Count = 7
    """The report leads with the fixtures of this many days, from the first one on."""


class WhatIf(Settings):
    """A result to suppose."""

    home_team: str
    """The home club of a fixture still to be played."""
    away_team: str
    """Its opponent."""
    home_goals: Goals
    """The home club's goals."""
    away_goals: Goals
    """The away club's goals."""


class SeasonSettings(Settings):
    """The simulation of the rest of the season. What is unset follows the league's rules."""

    competition: str | None = None
    """A competition to forecast from one stack of all the matches, as for a cup with none yet."""
    name: Seasons | None = None
    """The season to forecast. By default, the first that is unfinished."""
    simulations: Annotated[Count, Field(le=10_000_000)] = 20_000
    """How many times the season is played out."""
    rounds: Annotated[Count, Field(le=12)] | None = None
    """How often each pair of clubs meets. Pairings that no fixture list holds are added."""
    top_places: Count | None = None
    """The places that `p_top` counts. `p_top4` is always the first four."""
    relegation_places: Annotated[StrictInt, Field(ge=0)] | None = None
    """The places that go straight down."""
    tie_breaks: list[TieBreak] | None = None
    """What separates clubs level on points, in order. Lots are drawn last."""
    deductions: dict[str, Annotated[StrictInt, Field(ge=0)]] = {}
    """Points taken from clubs, as positive numbers. They replace a club's known deductions."""
    what_if: list[WhatIf] = []
    """Results to suppose. They count in the table, and leave strengths as they are."""
