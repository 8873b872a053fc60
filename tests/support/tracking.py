"""An invented match as the table that a user would have, and the masses that it should give."""

import numpy as np
import pandas as pd

from pitchcast.models.mass import main_effects
from pitchcast.pipeline.tracking.generated import generate_match

MATCH = generate_match(seed=3, half_seconds=80)
NAMES = [f"{kit} {number}" for kit in ("Red", "Blue") for number in range(1, 12)]


def positions_table():
    """Two halves of 80 s at 2 Hz. The Reds attack towards +x first."""
    objects = pd.DataFrame(
        {
            "player": [*NAMES, "ball"],
            "team": ["Reds"] * 11 + ["Blues"] * 11 + [""],
            "position": [*MATCH.players["position"], ""],
        }
    )
    x, y = np.concatenate([MATCH.positions, MATCH.ball[:, None]], axis=1).reshape(-1, 2).T
    rows = MATCH.frames[["period", "time"]].merge(objects, how="cross")
    return rows.assign(x=x.round(2), y=y.round(2))


def during(rows, player, period, start=0, stop=np.inf):
    return (
        (rows["player"] == player) & (rows["period"] == period) & rows["time"].between(start, stop)
    )


def assert_masses_are_among(masses, rows, period, time):
    """In one frame, just the players in `rows` have a mass, relative to one another."""
    at = "period == @period and time == @time and player != 'ball'"
    frame, found = rows.query(at), masses.query(at).set_index("player")["log_mass"]
    expected = main_effects([frame[["x", "y"]]], frame["team"]).log_lambda[0]
    assert sorted(found.index) == sorted(frame["player"])
    np.testing.assert_allclose(found[list(frame["player"])], expected, atol=1e-6)
