"""From a recording to frames whose mass can be trusted, with a count of all that was done."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.tracking import lineups
from pitchcast.pipeline.tracking.events import ball_from_events, place_events
from pitchcast.pipeline.tracking.gaps import fill_gaps
from pitchcast.pipeline.tracking.recording import Recording, period_slices
from pitchcast.pipeline.tracking.settings import TrackingSettings

# With fewer of the players in view than this, the few full frames would not represent the match.
_LEAST_COVERAGE = 0.9
_MOST_OFF_PITCH = 0.02


@dataclass(frozen=True)
class Tracking:
    """A prepared match."""

    recording: Recording
    """With its gaps filled, and a unique name, a `team` and a position for every player."""
    complete: np.ndarray
    """For each frame, whether just the players on the pitch are tracked."""
    direction: np.ndarray
    """For each frame, 1 if side 0 attacks towards +x, else -1."""
    shots: pd.DataFrame | None
    """`frame` and `player`, as row numbers. None without events."""
    counts: dict[str, int]
    """What was filled, estimated or left out."""
    warnings: list[str]


def prepare(recording: Recording, settings: TrackingSettings) -> Tracking:
    frames, players = recording.frames, recording.players
    sides = players["side"].to_numpy()
    _check_teams(recording, settings)
    _check_axes(recording)
    direction = _direction(recording)
    events, unplaced = place_events(recording)
    red_cards = events[events["kind"] == "red_card"].drop_duplicates("player")

    positions = fill_gaps(recording.positions, frames, settings.max_gap_seconds)
    filled = _known(positions).sum() - _known(recording.positions).sum()
    # Some systems go on following a dismissed player.
    for frame, player in zip(red_cards["frame"], red_cards["player"], strict=True):
        positions[frame:, player] = np.nan
    tracked = _known(positions)
    clock = frames["time"].diff().clip(lower=0).fillna(0).cumsum().to_numpy()
    sizes = np.column_stack(
        [
            lineups.team_size(
                tracked[:, sides == side],
                clock,
                at_start,
                red_cards["frame"][sides[red_cards["player"]] == side].to_numpy(),
            )
            for side, at_start in enumerate(settings.players_at_start)
        ]
    )
    seen = np.column_stack([tracked[:, sides == side].sum(axis=1) for side in (0, 1)])
    complete = ((seen == sizes) & (sizes > 0)).all(axis=1)
    _check_coverage(recording, seen, complete, settings)

    ball = fill_gaps(recording.ball, frames, settings.max_gap_seconds)
    with_events = np.where(np.isnan(ball), ball_from_events(events, frames, direction), ball)
    unlisted = players["position"] == ""
    if unlisted.any():
        estimates = lineups.estimate_positions(positions, sides, direction)
        players = players.assign(position=players["position"].mask(unlisted, estimates))
    departures = (sizes[0] - sizes[-1]).sum()
    spells = lineups.spells(tracked)
    counts = {
        "Frames read": len(frames),
        "Frames without mass: someone is untracked, or a team has too many": (~complete).sum(),
        "Player positions filled in across short gaps": filled,
        "Players who came on": (~spells[0] & spells.any(axis=0)).sum(),
        "Players who left and were not replaced": departures,
        "Players whose position was estimated from their depth": unlisted.sum(),
        "Ball positions filled in across short gaps": _known(ball).sum()
        - _known(recording.ball).sum(),
        "Ball positions interpolated from events": _known(with_events).sum() - _known(ball).sum(),
        "Frames without a ball position": (~_known(with_events)).sum(),
        "Events used": len(events),
        "Shots among them": (events["kind"] == "shot").sum(),
        **unplaced,
    }
    warnings = [f"{what}: {count:,}." for what, count in unplaced.items() if count]
    if departures > len(red_cards):
        warnings.append(
            f"{departures - len(red_cards)} player(s) vanish for good with no red card among the "
            "events, and are taken to have left the pitch. If only the track was lost, the masses "
            "from then on are wrong: end the data there."
        )
    if complete.mean() < _LEAST_COVERAGE:
        warnings.append(f"Only {complete.mean():.0%} of the frames show everyone and have a mass.")
    shots = events.loc[events["kind"] == "shot", ["frame", "player"]]
    players = _with_names(players, recording.teams).assign(position_estimated=unlisted)
    return Tracking(
        replace(recording, players=players, positions=positions, ball=with_events),
        complete,
        direction,
        None if recording.events is None else shots,
        {what: int(count) for what, count in counts.items()},
        warnings,
    )


def _known(points: np.ndarray) -> np.ndarray:
    return ~np.isnan(points[..., 0])


def _direction(recording: Recording) -> np.ndarray:
    """Read off the players, since few formats state it and fewer get it right."""
    lean = lineups.lean(recording.positions, recording.players["side"].to_numpy())
    direction = np.ones(len(lean), dtype=int)
    for period in period_slices(recording.frames):
        direction[period] = 1 if np.nansum(lean[period]) >= 0 else -1
    return direction


def _with_names(players: pd.DataFrame, teams: tuple[str, str]) -> pd.DataFrame:
    """Shirt numbers repeat across teams, and names can even repeat within one."""
    players = players.assign(team=np.array(teams)[players["side"]])
    for detail in ("team", "id"):
        shared = players["player"].duplicated(keep=False)
        players.loc[shared, "player"] = players["player"] + " (" + players[detail] + ")"
    return players


def _check_teams(recording: Recording, settings: TrackingSettings) -> None:
    tracked = _known(recording.positions).any(axis=0)
    found = [int(tracked[recording.players["side"] == side].sum()) for side in (0, 1)]
    if any(np.less(found, settings.players_at_start)):
        raise InputError(
            f"{recording.source} tracks {found[0]} players of {recording.teams[0]} and {found[1]} "
            f"of {recording.teams[1]}, but mass needs everyone on the pitch, goalkeepers too. If "
            "the game is small-sided, or the data begin after a red card, set "
            f"tracking.players_at_start=[{min(found[0], 11)},{min(found[1], 11)}]."
        )


def _check_axes(recording: Recording) -> None:
    """Wrong units or axes would give plausible masses, so they are refused."""
    positions, size = recording.positions, recording.pitch.size
    outside = recording.pitch.share_off(positions)
    spread = np.nanmax(positions, axis=(0, 1)) - np.nanmin(positions, axis=(0, 1))
    if outside > _MOST_OFF_PITCH or spread[0] < size[0] / 10:
        raise InputError(
            f"{recording.source} does not fit a pitch of {size[0]:g} by {size[1]:g} m: the players "
            f"span {spread[0]:,.1f} by {spread[1]:,.1f} m, and {outside:.0%} of their positions "
            "are off it. x must run along the pitch, and substitutes on the bench must have no "
            "position. For a CSV, set tracking.unit (m, cm, yd, ft, fraction or percent), "
            "tracking.origin, tracking.pitch_length_m or tracking.pitch_width_m."
        )


def _check_coverage(
    recording: Recording, seen: np.ndarray, complete: np.ndarray, settings: TrackingSettings
) -> None:
    expected = sum(settings.players_at_start)
    # Dismissals lower the number in view too, but leave the frames complete.
    enough = seen.sum(axis=1).mean() >= _LEAST_COVERAGE * expected or complete.mean() > 0.5
    if enough and complete.any() and (seen[complete][0] == settings.players_at_start).all():
        return
    in_view = _known(recording.positions).sum(axis=1)
    raise InputError(
        f"{recording.source} shows {in_view.mean():.1f} players a frame on average and at most "
        f"{in_view.max()}, but {expected} are on the pitch. A player's mass is relative to all the "
        "others, so these frames would give wrong masses. Broadcast tracking sees only part of the "
        "pitch: use full-pitch tracking, or the provider's extrapolated data. If the teams do not "
        "start at that size, set tracking.players_at_start."
    )
