"""Faults in tracking data that would still give plausible masses, and so must be caught first."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.tracking.recording import Recording, known, period_slices

# With fewer of the players in view than this, the few full frames would not represent the match.
_LEAST_COVERAGE = 0.9
_MOST_OFF_PITCH = 0.02
_SETTLED_SECONDS = 600
_IMPOSSIBLE_SPEED = 15
_JITTER_METRES = 5
# Over five minutes of a Bundesliga match, at most 0.4% of the players' positions are over a metre
# outside the lines. With yards read as metres, at least 2.6% are.
_MOST_OVER_THE_LINES = 0.01
_SECONDS_TO_TELL_THE_UNIT = 300
# In that match players move 2 m in a second, 14 m in ten seconds and 24 m in a minute. This many
# metres, times the square root of the seconds, stays well below all three.
_LEAST_STEP_METRES = 1.3
_STEPS_TO_TELL_THE_CLOCK = 10


def require_teams(recording: Recording, at_start: tuple[int, int]) -> None:
    tracked = known(recording.positions).sum(axis=0) > 0
    found = [int(tracked[recording.players["side"] == side].sum()) for side in (0, 1)]
    if any(np.less(found, at_start)):
        raise InputError(
            f"{recording.source} has {found[0]} players of {recording.teams[0]} and {found[1]} "
            f"of {recording.teams[1]}, but mass needs everyone on the pitch, goalkeepers too. If "
            "the game is small-sided, or the data begin after a red card, set "
            f"tracking.players_at_start=[{min(found[0], 11)},{min(found[1], 11)}]."
        )


def require_pitch_axes(recording: Recording) -> None:
    positions, pitch = recording.positions, recording.pitch
    outside = pitch.share_off(positions)
    along, across = (np.nanmax(axis) - np.nanmin(axis) for axis in np.moveaxis(positions, 2, 0))
    if outside > _MOST_OFF_PITCH or along < pitch.length / 10:
        raise InputError(
            f"{recording.source} does not fit a pitch of {pitch.length:g} by {pitch.width:g} m: "
            f"the players span {along:,.1f} by {across:,.1f} m, and {outside:.0%} of their "
            "positions are off it. x must run along the pitch, and substitutes on the bench must "
            "have no position. For a CSV, set tracking.unit (m, cm, yd, ft, fraction or percent), "
            "tracking.origin, tracking.pitch_length_m or tracking.pitch_width_m."
        )


def require_metres(recording: Recording) -> None:
    """A yard is so near a metre that the players still roughly fit the pitch."""
    pitch = recording.pitch
    outside = pitch.share_off(recording.positions, metres=1) if recording.unit_is_assumed else 0
    if outside > _MOST_OVER_THE_LINES:
        raise InputError(
            f"{recording.source} has {outside:.1%} of the players' positions outside the lines of "
            f"a pitch of {pitch.length:g} by {pitch.width:g} m, as if they were in yards. Set "
            "tracking.unit=yd, or for metres tracking.unit=m, with tracking.pitch_length_m and "
            "tracking.pitch_width_m if the pitch is larger."
        )


def require_seconds(recording: Recording) -> None:
    """Frame numbers are whole, and read as seconds they slow the players to a crawl."""
    time = recording.frames["time"].to_numpy()
    if (
        not recording.seconds_are_assumed
        or len(time) <= _STEPS_TO_TELL_THE_CLOCK
        or (time % 1).any()
    ):
        return
    step = np.median(np.diff(time))
    metres = np.linalg.norm(np.diff(recording.positions, axis=0), axis=2)[np.diff(time) == step]
    metres = metres[~np.isnan(metres)]
    if step > 0 and metres.any() and metres.mean() < _LEAST_STEP_METRES * np.sqrt(step):
        raise InputError(
            f"{recording.source} has players who move only {metres.mean():.2f} m while time goes "
            f"up by {step:g}, as if it counted frames and not seconds. Set "
            "tracking.frames_per_second to the frame rate, such as 25, or to 1 if time is in "
            "seconds."
        )


def require_opposite_ends(recording: Recording) -> None:
    """Over many minutes, only a goalkeeper stays in the last fifth of the pitch."""
    for period in period_slices(recording.frames):
        if np.ptp(recording.frames["time"].iloc[period]) < _SETTLED_SECONDS:
            continue
        x = pd.DataFrame(recording.positions[period, :, 0] / recording.pitch.length)
        usual = x.mean().where(x.count() > len(x) / 2).groupby(recording.players["side"])
        if (usual.min() < -0.3).all() or (usual.max() > 0.3).all():
            raise InputError(
                f"{recording.source} has both goalkeepers at the same end, as if each team had "
                "been turned to attack the same way. Give all the players on the same axes."
            )


def require_coverage(
    recording: Recording, seen: np.ndarray, complete: np.ndarray, at_start: tuple[int, int]
) -> None:
    """`seen` counts each side's tracked players in each frame."""
    # Dismissals lower the number in view too, but leave the frames complete.
    enough = seen.sum(axis=1).mean() >= _LEAST_COVERAGE * sum(at_start) or complete.mean() > 0.5
    if enough and complete.any() and (seen[complete][0] == at_start).all():
        return
    in_view = known(recording.positions).sum(axis=1)
    advice = (
        "Substitutes and officials must have no position while they are not playing."
        if in_view.mean() > sum(at_start)
        else "Broadcast tracking sees only part of the pitch: use full-pitch tracking, or the "
        "provider's extrapolated data."
    )
    raise InputError(
        f"{recording.source} shows {in_view.mean():.1f} players a frame on average and at most "
        f"{in_view.max()}, but {sum(at_start)} are on the pitch. A player's mass is relative to "
        f"all the others, so these frames would give wrong masses. {advice} If the teams do not "
        "start at that size, set tracking.players_at_start."
    )


def doubts(recording: Recording, complete: np.ndarray, unexplained_departures: int) -> list[str]:
    """Warnings about what may be a fault, or may be what happened."""
    warnings = []
    if unexplained_departures > 0:
        warnings.append(
            f"{unexplained_departures} player(s) vanish for good with no red card among the "
            "events, and are taken to have left the pitch. If only the track was lost, the masses "
            "from then on are wrong: end the data there."
        )
    if complete.mean() < _LEAST_COVERAGE:
        warnings.append(f"Only {complete.mean():.0%} of the frames show everyone and have a mass.")
    seconds = recording.frames["time"].diff().clip(lower=0).sum()
    if recording.unit_is_assumed and seconds < _SECONDS_TO_TELL_THE_UNIT:
        warnings.append(
            "The positions are taken to be metres, but the data are too short to rule out yards. "
            "Set tracking.unit."
        )
    if jumps := _count_jumps(recording):
        warnings.append(
            f"Players jump further than anyone can run {jumps:,} time(s), and the masses there are "
            "doubtful. A lost position must be empty, not 0."
        )
    return warnings


def _count_jumps(recording: Recording) -> int:
    jumps = 0
    for period in period_slices(recording.frames):
        steps = np.linalg.norm(np.diff(recording.positions[period], axis=0), axis=2)
        seconds = np.diff(recording.frames["time"].iloc[period])[:, None]
        jumps += (steps > _JITTER_METRES + _IMPOSSIBLE_SPEED * seconds).sum()
    return jumps
