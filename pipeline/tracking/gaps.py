"""Straight-line interpolation of tracks."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.tracking.recording import period_slices

_CLOCK_TOLERANCE = 1e-6


def fill_gaps(points: np.ndarray, frames: pd.DataFrame, max_seconds: float) -> np.ndarray:
    """A copy of `points`, filled in between sightings that are at most `max_seconds` apart.

    The first axis is frames and the last is (x, y). Nothing is filled before a track's first
    sighting in a period or after its last, so nothing crosses half-time or a substitution.
    """
    filled = points.reshape(len(points), -1, 2).copy()
    for period in period_slices(frames):
        time = frames["time"].to_numpy()[period]
        for track in filled[period].swapaxes(0, 1):
            missing = np.isnan(track).any(axis=1)
            track[missing] = np.nan
            known, gaps = np.flatnonzero(~missing), np.flatnonzero(missing)
            if not len(known):
                continue
            gaps = gaps[(known[0] < gaps) & (gaps < known[-1])]
            after = np.searchsorted(known, gaps)
            seconds = time[known[after]] - time[known[after - 1]]
            gaps = gaps[seconds <= max_seconds + _CLOCK_TOLERANCE]
            for axis in (0, 1):
                track[gaps, axis] = np.interp(time[gaps], time[known], track[known, axis])
    return filled.reshape(points.shape)
