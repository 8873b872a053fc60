"""Who is on the pitch, which way each team attacks, and in which position each man plays."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.tracking.recording import POSITIONS

# A substitute and the man he replaces may both be tracked for a while, but not for this long.
_LASTING_SECONDS = 60
# Where GK, DF, MF and FW meet on a scale from a team's rearmost player, 0, to its foremost, 1.
_DEPTH_EDGES = [0.05, 0.43, 0.85]


def spells(tracked: np.ndarray) -> np.ndarray:
    """For frames by players, whether each is between his first sighting and his last."""
    return np.maximum.accumulate(tracked) & np.maximum.accumulate(tracked[::-1])[::-1]


def team_size(
    tracked: np.ndarray, clock: np.ndarray, at_start: int, red_cards: np.ndarray
) -> np.ndarray:
    """How many players one team has on the pitch in each frame, whether tracked or not.

    A team never grows, so it is as large as it will ever be again. That tells a dismissal from a
    lost track or a slow substitution. `red_cards` holds the frames of those that are known.
    """
    present = pd.Series(spells(tracked).sum(axis=1), index=pd.to_timedelta(clock, unit="s"))
    lasting = present.rolling(pd.Timedelta(seconds=_LASTING_SECONDS)).min().to_numpy(int, copy=True)
    lasting[-1] = present.iloc[-1]
    size = np.maximum.accumulate(lasting[::-1])[::-1].clip(max=at_start)
    # At the very end there is no time for a loss to prove lasting, so it takes a red card.
    closing = np.searchsorted(clock, clock[-1] - _LASTING_SECONDS)
    cards = np.searchsorted(np.sort(red_cards), np.arange(closing, len(size)), side="right")
    size[closing:] = size[closing:].clip(min=size[closing] - (cards - cards[0]))
    return size


def lean(positions: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """In each frame, 1 if side 0 seems to attack towards +x, -1 if towards -x, or NaN.

    Each goalkeeper is behind everyone at his end, so a team's two extremes lie nearer its own goal
    than the other team's do.
    """
    teams = (positions[:, sides == side, 0] for side in (0, 1))
    first, second = (np.fmin.reduce(x, axis=1) + np.fmax.reduce(x, axis=1) for x in teams)
    return np.sign(second - first)


def periods_from_ends(positions: np.ndarray, sides: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Period numbers for a single running clock: a new one starts when the teams change ends."""
    # A minute's median ignores scrambles. It is taken by seconds, so that it spans any break.
    by_second = pd.Series(lean(positions, sides)).groupby(np.floor(time)).median()
    steady = by_second.rolling(61, center=True, min_periods=1).median()
    ends = np.sign(steady).replace(0, np.nan).ffill().bfill().fillna(1)
    return ends.ne(ends.shift()).cumsum().loc[np.floor(time)].to_numpy()


def estimate_positions(
    positions: np.ndarray, sides: np.ndarray, direction: np.ndarray
) -> np.ndarray:
    """GK, DF, MF or FW for each player, from how many team-mates are usually behind him."""
    depth = np.zeros(len(sides))
    for side, sign in ((0, 1), (1, -1)):
        forward = pd.DataFrame(positions[:, sides == side, 0] * sign * direction[:, None])
        behind = forward.rank(axis=1) - 1
        depth[sides == side] = behind.div(behind.max(axis=1), axis=0).mean().fillna(0)
    return np.array(POSITIONS)[np.digitize(depth, _DEPTH_EDGES)]
