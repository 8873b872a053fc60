"""A match of tracking data, in the one shape that every reader produces."""

import datetime
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from pitchcast.pipeline.errors import InputError

POSITIONS = ["GK", "DF", "MF", "FW"]
MAX_CELLS = 30_000_000
"""Frames times tracks. A match with extra time, at 50 frames a second, has about 12 million."""
_RUN_OFF_METRES = 3


class Pitch(NamedTuple):
    length: float
    width: float

    @property
    def size(self) -> np.ndarray:
        return np.array(self, dtype=float)

    def share_off(self, points: np.ndarray, metres: float = _RUN_OFF_METRES) -> float:
        """The share of the known points that are more than `metres` outside the lines."""
        along, across = self.size / 2 + metres
        outside = (np.abs(points[..., 0]) > along) | (np.abs(points[..., 1]) > across)
        return outside.sum() / max(known(points).sum(), 1)


@dataclass(frozen=True)
class Recording:
    """Points are in metres from the centre spot, with x along the pitch, and NaN where unknown."""

    frames: pd.DataFrame
    """`period` and `time` in seconds, ascending, and `in_play` if the source says."""
    players: pd.DataFrame
    """`id`, `player` (the name), `side` (0 or 1) and `position`, which is empty where unknown."""
    positions: np.ndarray
    """Frames by players by 2."""
    ball: np.ndarray
    """Frames by 2."""
    teams: tuple[str, str]
    pitch: Pitch
    source: str
    """Where the data came from, as a short phrase."""
    home_is_first: bool = True
    """False when the source does not say which side is at home."""
    date: datetime.date | None = None
    generated: bool = False
    events: pd.DataFrame | None = None
    """`period` (NaN if unknown), `time`, `player` and `team` (names or ids), `kind` (`shot`,
    `red_card` or empty), `x`, `y`, and `attacking`: whether the acting team plays towards +x."""
    remarks: list[str] = field(default_factory=list)
    """What the reader assumed or left out."""
    unit_is_assumed: bool = False
    """Whether nothing said that the positions are in metres."""
    seconds_are_assumed: bool = False
    """Whether nothing said that the times are in seconds."""


def known(points: np.ndarray) -> np.ndarray:
    return ~np.isnan(points[..., 0] + points[..., 1])


def untracked(frames: int, tracks: int, source: str) -> np.ndarray:
    """Positions that are all unknown, for a reader to fill in."""
    if frames * tracks > MAX_CELLS:
        raise InputError(
            f"{source} has {frames:,} frames of {tracks:,} tracks, and the limit on their product "
            f"is {MAX_CELLS:,}. Give one match, with one track for each player and the same "
            "times for all."
        )
    return np.full((frames, tracks, 2), np.nan)


def period_slices(frames: pd.DataFrame) -> list[slice]:
    """The frames of each period."""
    return [slice(rows[0], rows[-1] + 1) for rows in frames.groupby("period").indices.values()]
