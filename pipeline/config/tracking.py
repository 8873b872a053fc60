"""The config's `tracking`, `mass` and `regression` sections."""

import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from pitchcast.pipeline.config.base import Settings

Provider = Literal[
    "csv",
    "hawkeye",
    "metrica",
    "metrica_epts",
    "pff",
    "secondspectrum",
    "signality",
    "skillcorner",
    "sportec",
    "statsperform",
    "tracab",
]
Unit = Literal["m", "cm", "yd", "ft", "fraction", "percent"]
TeamSize = Annotated[int, Field(ge=1, le=11)]


class TrackingSettings(Settings):
    """One match of tracking data."""

    path: Path | None = None
    """A folder with one match's files, or a CSV of positions. Without it, a match is generated."""
    provider: Provider | None = None
    """The format of the files. By default it is recognised from their content."""
    files: dict[str, str] = Field(default_factory=dict)
    """File names or patterns in `path`, by kloppy's argument names, such as `raw_data`."""
    events: Path | None = None
    """A CSV of events. By default, the one in the folder `path`, if there is one."""
    event_axes: Literal["tracking", "attacking"] | None = None
    """`tracking`: events share the positions' axes. `attacking`: 0 to 105 by 0 to 68, with the
    acting team playing left to right. The default is `attacking` for SPADL, else `tracking`."""
    unit: Unit | None = None
    """The unit of a CSV's positions. `fraction` runs from 0 to 1 and `percent` from 0 to 100. By
    default it is the one that the header states, or else metres."""
    frames_per_second: float | None = Field(None, gt=0, le=1000)
    """For a CSV of positions whose `time` counts frames. Use 1000 for milliseconds."""
    origin: Literal["centre", "corner"] | None = None
    """Where a CSV has (0, 0). By default it is read off the positions."""
    pitch_length_m: float = Field(105, ge=60, le=130)
    """For files that do not state it."""
    pitch_width_m: float = Field(68, ge=40, le=100)
    """For files that do not state it."""
    players_at_start: tuple[TeamSize, TeamSize] = (11, 11)
    """Home and away players on the pitch as the data begin. Frames with fewer have no mass."""
    max_gap_seconds: float = Field(1, ge=0, le=10)
    """Gaps in a track up to this long are filled in along a straight line."""
    date: datetime.date | None = None
    """The day of the match in `team_mass.csv`. By default, the one that the files state."""
    league: str | None = Field(None, pattern=r"^[A-Za-z0-9]{1,12}$")
    """The league's code in `team_mass.csv`. Only a run over several leagues needs it there."""
    home_team: str | None = None
    """Which team of a CSV is at home. Needed for `team_mass.csv`."""
    away_team: str | None = None
    """With `home_team`, the clubs' names for files that only say home and away."""


class MassSettings(Settings):
    """The gravity model."""

    effect: Literal["lambda", "kappa"] = "lambda"
    """Which main effect is the mass: discs centred on the player, or discs that reach him."""
    count: Literal["opponents", "all"] = "opponents"
    """Who is counted inside a player's disc."""
    radius_m: float = Field(1.7, ge=0, le=20)
    """The radius of the space that a player takes up."""
    in_play_only: bool = True
    """Leave out frames in which the ball is dead."""
    show_players: list[str] = Field(default_factory=list, max_length=12)
    """Whose figures to draw. By default, six players: those who shot most, then the heaviest."""


class RegressionSettings(Settings):
    """The hierarchical regression of log mass."""

    every_seconds: float = Field(10, ge=0, le=600)
    """The least time between the frames used. Closer frames make the intervals too narrow."""
    zones_along: int = Field(3, ge=1, le=6)
    """Zones along the pitch."""
    zones_across: int = Field(3, ge=1, le=5)
    """Zones across the pitch."""
    speed: bool = False
    """Add the player's speed, in metres a second, to the first level."""
    second_half: bool = False
    """Add an indicator of the second half, or later, to the second level."""
    prior_scale: float = Field(1, ge=1e-6, le=1e6)
    """Roughly the prior variance of a coefficient between players. Smaller values pool more."""
    chains: int = Field(4, ge=2, le=16)
    """Independent runs of the Gibbs sampler."""
    sweeps: int = Field(2000, ge=20, le=20_000)
    """Sweeps in each chain. The first half is discarded."""
