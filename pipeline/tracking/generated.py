"""An invented match, so that the config runs without any data."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from pitchcast.pipeline.tracking.recording import Pitch, Recording

_PITCH = Pitch(105, 68)
_FRAMES_PER_SECOND = 2
_TEAMS = ("Generated City", "Generated United")
# A 4-4-2 that attacks towards +x, in metres from the centre spot.
_FORMATION = {
    "GK": [(-46, 0)],
    "DF": [(-20, -20), (-23, -7), (-23, 7), (-20, 20)],
    "MF": [(-2, -20), (-6, -6), (-6, 6), (-2, 20)],
    "FW": [(14, -6), (14, 6)],
}


def generate_match(*, seed: int = 0, half_seconds: float = 600) -> Recording:
    """Two halves in which the players wander about a formation that follows the ball."""
    rng = np.random.default_rng(seed)
    time = np.arange(0, half_seconds, 1 / _FRAMES_PER_SECOND)
    frames = pd.DataFrame({"period": np.repeat([1, 2], len(time)), "time": np.tile(time, 2)})
    roles = [position for position, places in _FORMATION.items() for _ in places]
    names = [f"{team} {number}" for team in _TEAMS for number in range(1, 12)]
    players = pd.DataFrame(
        {"id": names, "player": names, "side": np.repeat([0, 1], 11), "position": roles * 2}
    )

    def wander(*shape: int) -> np.ndarray:
        noise = rng.standard_normal((len(frames), *shape, 2))
        smooth = gaussian_filter1d(noise, 4 * _FRAMES_PER_SECOND, axis=0, mode="wrap")
        return smooth / smooth.std()

    ball = np.tanh(0.7 * wander()) * _PITCH.size / 2
    formation = np.concatenate(list(_FORMATION.values()))
    mobility = np.where(players["position"] == "GK", 0.2, 1)[:, None]
    positions = np.concatenate([formation, -formation]) + mobility * (
        0.4 * ball[:, None] + 4 * wander(22)
    )
    positions = positions.clip(-_PITCH.size / 2, _PITCH.size / 2)

    # When the ball is deepest in each of a dozen spells, the nearest attacker shoots.
    spells = np.array_split(np.arange(len(frames)), 12)
    shots = np.array([spell[np.abs(ball[spell, 0]).argmax()] for spell in spells])
    distance = np.linalg.norm(positions[shots] - ball[shots, None], axis=2)
    attacking = players["side"].to_numpy() == (ball[shots, :1] < 0)
    shooters = np.where(attacking, distance, np.inf).argmin(axis=1)
    events = frames.iloc[shots].assign(
        player=np.array(names)[shooters], team="", kind="shot", x=np.nan, y=np.nan, attacking=False
    )
    for points in (positions, ball):
        points[len(time) :] *= -1
    return Recording(
        frames=frames.assign(in_play=True),
        players=players,
        positions=positions,
        ball=ball,
        teams=_TEAMS,
        pitch=_PITCH,
        source="a generated match, not real football",
        generated=True,
        events=events.reset_index(drop=True),
        remarks=["The match is generated. To analyse a real one, set tracking.path."],
    )
