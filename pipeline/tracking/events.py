"""Events, matched to frames and players."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import name_key
from pitchcast.pipeline.tracking.gaps import fill_gaps
from pitchcast.pipeline.tracking.recording import Recording, period_slices

_CLOCK_SLACK_SECONDS = 2


def place_events(recording: Recording) -> tuple[pd.DataFrame, dict[str, int]]:
    """Events with a `frame`, `player` and `side`, or -1 for nobody, and counts of those lost."""
    if recording.events is None:
        columns = ["frame", "player", "side", "kind", "x", "y", "attacking"]
        return pd.DataFrame(columns=columns, dtype=int), {}
    events = recording.events.assign(frame=_nearest_frames(recording.events, recording.frames))
    events[["player", "side"]] = _actors(events, recording)
    outside = events["frame"] < 0
    anonymous = ~outside & (events["kind"] != "") & (events["player"] < 0)
    events.loc[anonymous, "kind"] = ""
    return events[~outside].sort_values("frame", kind="stable"), {
        "Events left out because their time is outside the tracking": outside.sum(),
        "Shots and red cards left out because their player is not in the tracking": anonymous.sum(),
    }


def ball_from_events(
    events: pd.DataFrame, frames: pd.DataFrame, direction: np.ndarray
) -> np.ndarray:
    """The ball in each frame, moving in a straight line from one event to the next."""
    # Without a team there is no telling which way round an event's own axes are.
    usable = events.dropna(subset=["x", "y"]).query("attacking == False or side >= 0")
    at = usable["frame"].to_numpy()
    turn = np.where(usable["attacking"], direction[at] * (1 - 2 * usable["side"]), 1)
    ball = np.full((len(frames), 2), np.nan)
    ball[at] = usable[["x", "y"]].to_numpy() * turn[:, None]
    return fill_gaps(ball, frames, np.inf)


def _nearest_frames(events: pd.DataFrame, frames: pd.DataFrame) -> np.ndarray:
    undated = events["period"].isna().to_numpy()
    if undated.any() and not frames["time"].is_monotonic_increasing:
        raise InputError(
            "The tracking clock restarts in each period, but some events have no period. "
            "Fill in a 'period' column in the events file."
        )
    nearest = np.full(len(events), -1)
    when = events["time"].to_numpy()
    for period in period_slices(frames):
        time = frames["time"].to_numpy()[period]
        inside = np.abs(when - when.clip(time[0], time[-1])) <= _CLOCK_SLACK_SECONDS
        # The slack must not draw an event of unknown period out of the one before.
        inside &= (events["period"] == frames["period"].iloc[period.start]).to_numpy() | (
            undated & ((nearest < 0) | (when >= time[0]))
        )
        nearest[inside] = period.start + np.searchsorted((time[1:] + time[:-1]) / 2, when[inside])
    return nearest


def _actors(events: pd.DataFrame, recording: Recording) -> np.ndarray:
    """The row and side of each event's player. The team settles shared shirt numbers."""
    sides = recording.players["side"].to_numpy()
    ids, names = (recording.players[column].map(name_key).to_numpy() for column in ("id", "player"))
    side_of = {name_key(team): side for side, team in enumerate(recording.teams)}
    actors = []
    for player, team in zip(map(name_key, events["player"]), events["team"], strict=True):
        side = side_of.get(name_key(team), -1)
        rows = np.flatnonzero(
            ((ids == player) | (names == player)) & ((sides == side) | (side < 0))
        )
        actors.append((rows[0], sides[rows[0]]) if len(rows) == 1 else (-1, side))
    return np.array(actors, dtype=int).reshape(-1, 2)
