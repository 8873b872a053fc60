"""Player mass: a whole match's masses, a whole match's CSV, and the shipped config."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

from benchmarks.timing import Measurement, best_seconds, time_command, time_python
from pitchcast.models.mass import main_effects
from pitchcast.pipeline.tracking.generated import generate_match

FRAMES = 135_000
_MASSES = """
import numpy as np
from pitchcast.models.mass import main_effects
main_effects(np.load("positions.npy"), np.arange(22) < 11)
"""


def measure(data: Path) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        yield from _whole_match(home)
        runs = {
            "generated match": ([], ""),
            "DFL clip": (["--set", f"tracking.path={data.resolve()}/tracking/dfl-J03WMX"], "40 s"),
            "whole match as CSV": (["--set", f"tracking.path={home / 'match.csv'}"], ""),
        }
        for name, (options, target) in runs.items():
            for state in ("cold", "cached"):
                title = f"player-mass, {name}, {state}"
                arguments = ["run", "player-mass", *options]
                yield time_command(title, *arguments, home=home / name, target=target)


def _whole_match(home: Path) -> Iterator[Measurement]:
    """Also leaves the match in `home` as `match.csv`."""
    match = generate_match(half_seconds=2700)
    coarse = np.concatenate([match.positions, match.ball[:, None]], axis=1).reshape(2, -1, 23, 2)
    time = np.arange(FRAMES // 2) / 25
    coarse_time = match.frames["time"].unique()
    points = make_interp_spline(coarse_time, coarse, k=1, axis=1)(time).reshape(-1, 23, 2)
    positions = np.ascontiguousarray(points[:, :22])

    seconds = best_seconds(lambda: main_effects(positions, match.players["side"]))

    np.save(home / "positions.npy", positions)
    peak_mb = time_python("masses", "-c", _MASSES, home=home).peak_mb
    name = f"masses of {FRAMES:,} frames, both ways of counting"
    yield Measurement(name, seconds, peak_mb, target="3 s, 1 GB")

    frames = pd.DataFrame({"period": np.repeat([1, 2], len(time)), "time": np.tile(time, 2)})
    teams = [match.teams[side] for side in match.players["side"]]
    objects = pd.DataFrame({"player": [*match.players["player"], "ball"], "team": [*teams, ""]})
    x, y = points.reshape(-1, 2).round(2).T
    frames.merge(objects, how="cross").assign(x=x, y=y).to_csv(home / "match.csv", index=False)
