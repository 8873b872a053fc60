"""The config's sections on coming fixtures and the season's end."""

from datetime import date
from typing import Annotated, Self

from pydantic import Field, StrictInt, model_validator

from pitchcast.models.competition import TieBreak
from pitchcast.pipeline.config.base import Count, Seasons, Settings

Goals = Annotated[StrictInt, Field(ge=0, le=99)]


class ForecastSettings(Settings):
    """Coming fixtures."""

    days: Count = 7
    """The report leads with the fixtures of this many days, from the first one on."""


class AdjustmentSettings(Settings):
    """A change of your own to a club's strength."""

    team: str
    """The club."""
    goals: Annotated[float, Field(ge=-5, le=5, strict=True)]
    """Added to its expected margin in each match. A negative number weakens it."""
    first: date | None = None
    """The first day on which it applies. By default there is no limit."""
    last: date | None = None
    """The last day on which it applies. By default there is no limit."""

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.first and self.last and self.last < self.first:
            raise ValueError(f"last, {self.last}, is before first, {self.first}. Swap them")
        return self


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
    history_steps: Annotated[Count, Field(le=400)] = 9
    """The most steps in which the `history` stage goes through the season so far."""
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
