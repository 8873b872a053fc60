"""The gravity model of players on a pitch."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# Small enough for a block's pairwise arrays to stay in the processor's cache.
_BLOCK_FRAMES = 128
# Counts must fit a byte, and a product of this many distances a float.
_MOST_PLAYERS = 50


class MainEffects(NamedTuple):
    """Arrays of frames by players. Each sums to zero over the players of a frame."""

    log_lambda: np.ndarray
    """The row effect, from discs centred on the player. This is the default log mass."""
    log_kappa: np.ndarray
    """The column effect, from discs that reach out to the player."""
    log_lambda_all: np.ndarray
    """The row effect when a disc's count takes in team-mates as well as opponents."""
    log_kappa_all: np.ndarray
    """The column effect, likewise."""


def main_effects(
    positions: ArrayLike,
    teams: ArrayLike,
    *,
    on_pitch: ArrayLike | None = None,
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
    playing = np.broadcast_to(np.asarray(True if on_pitch is None else on_pitch), points.shape[:2])
    playing = playing.astype(bool)
    if (most := playing.sum(axis=1).max(initial=0)) > _MOST_PLAYERS:
        raise ValueError(f"Expected at most {_MOST_PLAYERS} players on the pitch, but got {most}.")
    playing &= (np.isfinite(points[..., 0] + points[..., 1]) | ~playing).all(axis=1, keepdims=True)

    effects = np.full((4, *playing.shape), np.nan)
    in_first_team = labels == labels[0]
    for frames in _blocks(playing):
        first = np.flatnonzero(playing[frames.start] & in_first_team)
        second = np.flatnonzero(playing[frames.start] & ~in_first_team)
        if len(first) and len(second):
            players = np.concatenate([first, second])
            distances = _distances(points[frames, players])
            crowds = _crowds(distances, len(first), radius_m).clip(min=1)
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


def _crowds(distances: np.ndarray, first_team: int, radius_m: float) -> np.ndarray:
    """N_ij counting opponents and counting all the others, for players ordered by team."""
    reach = distances + radius_m
    # How many of each team are in each disc.
    inside = np.zeros((2, *distances.shape), dtype=np.uint8)
    for k in range(len(distances)):
        inside[int(k >= first_team)] += (distances[:, k, None] <= reach).view(np.uint8)
    opponents = np.concatenate([inside[1, :first_team], inside[0, first_team:]])
    return np.stack([opponents, inside[0] + inside[1] - 1])


def _fit(crowds: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The four `MainEffects`, by frames by players. The density's pi cancels out of them all."""
    n = len(distances)
    crowds[:, range(n), range(n)] = distances[range(n), range(n)] = 1
    # The log of a product is a sum of logs at a fraction of the cost. Distances are symmetric.
    products = [crowd.prod(axis=axis, dtype=float) for crowd in crowds for axis in (1, 0)]
    means = np.log(products / distances.prod(axis=0)).swapaxes(1, 2) / n
    return means - means.mean(axis=2, keepdims=True)
