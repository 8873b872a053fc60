"""The regression's observations, units and covariates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.tracking import RegressionSettings
from pitchcast.pipeline.tracking.preparation import Tracking
from pitchcast.pipeline.tracking.recording import POSITIONS, Pitch, period_slices


@dataclass(frozen=True)
class RegressionDesign:
    """A unit is one player in one period. Each unit's rows of `x` and `y` are in order of time."""

    x: pd.DataFrame
    y: np.ndarray
    unit_of_row: np.ndarray
    units: pd.DataFrame
    """`player`, `team`, `position` and `period`."""
    traits: pd.DataFrame
    """The second level's covariates, a row for each unit."""
    frames: int
    remarks: list[str]


def build_design(
    tracking: Tracking, log_mass: np.ndarray, settings: RegressionSettings
) -> RegressionDesign:
    recording = tracking.recording
    remarks = []
    usable = ~np.isnan(log_mass).all(axis=1)
    no_ball = usable & np.isnan(recording.ball[:, 0])
    use_ball = no_ball.sum() <= usable.sum() / 2
    if not use_ball:
        remarks.append("The ball's position is mostly unknown, so there are no ball zones.")
    elif no_ball.any():
        remarks.append(f"{no_ball.sum():,} frames without the ball's position were passed over.")
        usable &= ~no_ball
    chosen = _spaced(recording.frames, usable, settings.every_seconds)
    row, player = np.nonzero(~np.isnan(log_mass[chosen]))
    frame = chosen[row]

    columns = {"intercept": np.ones(len(frame))}
    if tracking.shots is None:
        remarks.append("There are no events, so shots are not a covariate.")
    else:
        shots = np.zeros(log_mass.shape)
        np.add.at(shots, (tracking.shots["frame"], tracking.shots["player"]), 1)
        columns["shots"] = shots.cumsum(axis=0)[frame, player]
    if settings.speed:
        speed = _speed(tracking, frame, player)
        columns["speed"] = np.nan_to_num(speed)
        if unknown := np.isnan(speed).sum():
            remarks.append(f"{unknown:,} speeds had no neighbouring frame and were taken as 0.")
    turn = tracking.direction[frame] * (1 - 2 * recording.players["side"].to_numpy()[player])
    places = {"player": recording.positions[frame, player], "ball": recording.ball[frame]}
    for name in ("player", "ball") if use_ball else ("player",):
        zone = zones(places[name] * turn[:, None], recording.pitch, settings)
        for number in range(2, settings.zones_along * settings.zones_across + 1):
            columns[f"{name} zone {number}"] = zone == number

    pairs = np.column_stack([player, recording.frames["period"].to_numpy()[frame]])
    keys, unit_of_row = np.unique(pairs, axis=0, return_inverse=True)
    units = recording.players.loc[keys[:, 0], ["player", "team", "position"]]
    units = units.assign(period=keys[:, 1]).reset_index(drop=True)
    x, y = pd.DataFrame(columns, dtype=float), log_mass[frame, player]
    return RegressionDesign(
        x, y, unit_of_row, units, _traits(units, settings), len(chosen), remarks
    )


def zones(points: np.ndarray, pitch: Pitch, settings: RegressionSettings) -> np.ndarray:
    """Zone numbers for a team that attacks towards +x: from its own goal, and right to left."""
    grid = np.array([settings.zones_along, settings.zones_across])
    along, across = np.floor((points / pitch.size + 0.5) * grid).clip(0, grid - 1).astype(int).T
    return along * settings.zones_across + across + 1


def information(x: np.ndarray) -> np.ndarray:
    """Whether the rows of `x` inform each coefficient: `yes`, `no`, or `partly`.

    `partly` means only in a sum with others, as when a player never enters the baseline zone.
    """
    gram = x.T @ x
    identified = np.isclose(np.diag(np.linalg.pinv(gram, rtol=1e-10, hermitian=True) @ gram), 1)
    return np.select([identified, x.any(axis=0)], ["yes", "partly"], "no")


def _spaced(frames: pd.DataFrame, usable: np.ndarray, seconds: float) -> np.ndarray:
    """Usable frames, each the first that is at least `seconds` after the one before."""
    chosen = []
    time = frames["time"].to_numpy().round(6)
    for period in period_slices(frames):
        due = -np.inf
        for frame in period.start + np.flatnonzero(usable[period]):
            if time[frame] >= due:
                chosen.append(frame)
                due = round(time[frame] + seconds, 6)
    return np.array(chosen)


def _speed(tracking: Tracking, frame: np.ndarray, player: np.ndarray) -> np.ndarray:
    """Metres a second since the frame before or, where the track has none, until the next."""
    recording = tracking.recording
    time, period = recording.frames[["time", "period"]].to_numpy().T

    def towards(other: np.ndarray) -> np.ndarray:
        other = other.clip(0, len(time) - 1)
        step = recording.positions[other, player] - recording.positions[frame, player]
        seconds = np.abs(time[other] - time[frame])
        comparable = (period[other] == period[frame]) & (seconds > 0)
        return np.hypot(*step.T) / np.where(comparable, seconds, np.nan)

    before = towards(frame - 1)
    return np.where(np.isnan(before), towards(frame + 1), before)


def _traits(units: pd.DataFrame, settings: RegressionSettings) -> pd.DataFrame:
    traits = {"intercept": np.ones(len(units))}
    traits |= {name: units["position"] == name for name in POSITIONS[::-1] if name != "MF"}
    if settings.second_half:
        traits["second half"] = units["period"] > 1
    return pd.DataFrame(traits, dtype=float)
