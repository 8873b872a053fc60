"""The gravity model of players on a pitch."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Count = Literal["opponents", "all"]

# Small enough for a block's pairwise arrays to stay in the processor's cache.
_BLOCK_FRAMES = 128


class MainEffects(NamedTuple):
    """Arrays of frames by players. Each sums to zero over the players of a frame."""

    log_lambda: np.ndarray
    """The row effect, from discs centred on the player. This is the default log mass."""
    log_kappa: np.ndarray
    """The column effect, from discs that reach out to the player."""


def main_effects(
    positions: ArrayLike,
    teams: ArrayLike,
    *,
    on_pitch: ArrayLike | None = None,
    count: Count = "opponents",
    radius_m: float = 1.7,
    min_distance_m: float = 0.1,
) -> MainEffects:
    """Fit `log(N_ij / D_ij) = mu + log lambda_i + log kappa_j` in every frame.

    D_ij is the distance between players i and j. N_ij counts the players within D_ij + `radius_m`
    of i: his opponents, or all the others. The model is Tsuchida & Yadohisa's (2017). Who is
    counted is our reading, and the floors of 1 on N and `min_distance_m` on D are our own.

    `positions` is frames by players by (x, y) in metres, and `teams` has a label for each player.
    `on_pitch`, frames by players, says who takes part: by default everyone. The others get NaN.
    So does a whole frame if anyone who takes part has no position, since mass is relative.
    """
    points, labels = np.asarray(positions, dtype=float), np.asarray(teams)
    if points.ndim != 3 or points.shape[2] != 2 or labels.shape != points.shape[1:2]:
        raise ValueError(
            "Expected positions of shape (frames, players, 2) and one team for each player, but "
            f"got shapes {points.shape} and {labels.shape}."
        )
    if len(np.unique(labels)) != 2:
        raise ValueError(f"Expected two teams, but got {np.unique(labels).tolist()}.")
    if count not in ("opponents", "all"):
        raise ValueError(f"Expected count to be 'opponents' or 'all', but got {count!r}.")
    playing = np.broadcast_to(np.asarray(True if on_pitch is None else on_pitch), points.shape[:2])
    playing = playing.astype(bool)
    playing &= (np.isfinite(points).all(axis=2) | ~playing).all(axis=1, keepdims=True)

    effects = np.full((2, *playing.shape), np.nan)
    in_first_team = labels == labels[0]
    for frames in _blocks(playing):
        first = np.flatnonzero(playing[frames.start] & in_first_team)
        second = np.flatnonzero(playing[frames.start] & ~in_first_team)
        if len(first) and len(second):
            players = np.concatenate([first, second])
            distances = _distances(points[frames, players])
            crowds = _crowds(distances, len(first), count, radius_m)
            effects[:, frames, players] = _fit(crowds, np.maximum(distances, min_distance_m))
    return MainEffects(*effects)


def _blocks(playing: np.ndarray) -> list[slice]:
    """Short runs of frames that share their players."""
    changes = np.flatnonzero((playing[1:] != playing[:-1]).any(axis=1)) + 1
    edges = {*changes, *range(0, len(playing), _BLOCK_FRAMES), len(playing)}
    return [slice(start, stop) for start, stop in pairwise(sorted(edges))]


def _distances(points: np.ndarray) -> np.ndarray:
    """Players by players by frames: with frames last, numpy's inner loops are long."""
    x, y = np.ascontiguousarray(points.T)
    return np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)


def _crowds(distances: np.ndarray, first_team: int, count: Count, radius_m: float) -> np.ndarray:
    """N_ij, for players ordered by team."""
    reach = distances + radius_m
    crowds = np.zeros(distances.shape, dtype=np.min_scalar_type(len(distances)))
    for k in range(len(distances)):
        opponents = slice(first_team, None) if k < first_team else slice(first_team)
        centres = opponents if count == "opponents" else slice(None)
        crowds[centres] += (distances[centres, k, None] <= reach[centres]).view(np.uint8)
    # When everyone is counted, so was the player at the centre.
    return crowds - 1 if count == "all" else crowds


def _fit(crowds: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Row and column effects, as 2 by frames by players. The density's pi cancels out of both."""
    log_flow = np.log(np.maximum(crowds, 1) / distances)
    diagonal = np.arange(len(log_flow))
    log_flow[diagonal, diagonal] = 0
    means = np.stack([log_flow.mean(axis=1).T, log_flow.mean(axis=0).T])
    return means - means.mean(axis=2, keepdims=True)
