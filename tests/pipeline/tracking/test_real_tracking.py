"""On the DFL's clip of Köln v Bayern (CC BY 4.0) and SkillCorner's Bayern v Dortmund (MIT)."""

import gzip
import json

import numpy as np
import pytest

from pitchcast.pipeline import run
from pitchcast.pipeline.errors import InputError


@pytest.fixture(scope="module")
def clip(real_data, tmp_path_factory):
    settings = {
        "tracking.path": str(real_data / "tracking" / "dfl-J03WMX"),
        "stages": ["tracking", "mass", "regression"],
        "regression.sweeps": 500,
    }
    return run("player-mass", out=tmp_path_factory.mktemp("clip"), set=settings)


def test_the_first_frame_has_the_reference_masses(clip):
    masses = clip.tables["player_mass"]
    assert len(masses) == 11_183 * 22
    first = masses[masses["time"] == 0].set_index("player")["log_lambda"]
    names = ["Serge Gnabry", "D. Selke", "Joshua Kimmich", "Y. Sommer"]
    np.testing.assert_allclose(first[names], [0.7346, 0.5286, 0.2480, -1.0197], atol=5e-5)


def test_the_positions_have_the_reference_means(clip):
    table = clip.tables["mass_by_position"].set_index("position")
    assert table["players"].to_dict() == {"GK": 2, "DF": 8, "MF": 10, "FW": 2}
    reference = {
        "log_lambda": [-0.726, -0.109, 0.179, 0.266],
        "log_lambda_all": [-0.546, -0.046, 0.119, 0.136],
        "log_kappa": [-0.016, 0.026, -0.015, -0.014],
        "log_kappa_all": [0.004, 0.028, -0.018, -0.024],
    }
    np.testing.assert_allclose(table[list(reference)].T, list(reference.values()), atol=5e-4)


def test_the_chains_converge_and_the_data_keep_their_credit(clip):
    assert clip.tables["mass_convergence"]["largest_r_hat"].max() < 1.1
    assert clip.tables["mass_by_player"]["shots"].sum() == 5
    assert "Deutsche Fußball Liga (DFL)" in clip.record["source"]


def test_skillcorner_s_broadcast_tracking_is_refused(analyse, real_data, tmp_path):
    original = real_data / "tracking" / "skillcorner-2417"
    (folder := tmp_path / "excerpt").mkdir()
    (folder / "match_data.json").symlink_to(original / "match_data.json")
    frames = json.loads(gzip.decompress((original / "structured_data.json.gz").read_bytes()))
    (folder / "frames.json").write_text(json.dumps(frames[::30]))
    with pytest.raises(InputError, match=r"SkillCorner.*13\.\d players a frame.*Broadcast"):
        analyse(folder)
