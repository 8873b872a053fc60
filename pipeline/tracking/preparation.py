"""From a recording to frames whose mass can be trusted, with a count of all that was done."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.tracking import TrackingSettings
from pitchcast.pipeline.tracking import checks, lineups
from pitchcast.pipeline.tracking.events import ball_from_events, place_events
from pitchcast.pipeline.tracking.gaps import fill_gaps
from pitchcast.pipeline.tracking.recording import Recording, known, period_slices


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
    data_hash: str = ""
    """A hash of the files that were read."""


def prepare(recording: Recording, settings: TrackingSettings) -> Tracking:
    frames, players = recording.frames, recording.players
    sides = players["side"].to_numpy()
    checks.require_teams(recording, settings.players_at_start)
    checks.require_pitch_axes(recording)
    checks.require_metres(recording)
    checks.require_opposite_ends(recording)
    checks.require_seconds(recording)
    direction = _direction(recording)
    events, unplaced = place_events(recording)
    red_cards = events[events["kind"] == "red_card"].drop_duplicates("player")

    positions = fill_gaps(recording.positions, frames, settings.max_gap_seconds)
    filled = known(positions).sum() - known(recording.positions).sum()
    # Some systems go on following a dismissed player.
    for frame, player in zip(red_cards["frame"], red_cards["player"], strict=True):
        positions[frame:, player] = np.nan
    tracked = known(positions)
    sizes = _team_sizes(recording, tracked, red_cards, settings.players_at_start)
    seen = np.column_stack([tracked[:, sides == side].sum(axis=1) for side in (0, 1)])
    complete = ((seen == sizes) & (sizes > 0)).all(axis=1)
    checks.require_coverage(recording, seen, complete, settings.players_at_start)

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
        "Ball positions filled in across short gaps": known(ball).sum()
        - known(recording.ball).sum(),
        "Ball positions interpolated from events": known(with_events).sum() - known(ball).sum(),
        "Frames without a ball position": (~known(with_events)).sum(),
        "Events used": len(events),
        "Shots among them": (events["kind"] == "shot").sum(),
        **unplaced,
    }
    warnings = [f"{what}: {count:,}." for what, count in unplaced.items() if count]
    warnings += checks.doubts(recording, complete, departures - len(red_cards))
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


def _team_sizes(
    recording: Recording, tracked: np.ndarray, red_cards: pd.DataFrame, at_start: tuple[int, int]
) -> np.ndarray:
    """Frames by sides."""
    sides = recording.players["side"].to_numpy()
    clock = recording.frames["time"].diff().clip(lower=0).fillna(0).cumsum().to_numpy()
    frames, players = red_cards[["frame", "player"]].to_numpy(int).T
    return np.column_stack(
        [
            lineups.team_size(
                tracked[:, sides == side], clock, size, frames[sides[players] == side]
            )
            for side, size in enumerate(at_start)
        ]
    )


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
