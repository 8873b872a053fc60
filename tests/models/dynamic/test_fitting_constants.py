"""The script that fits the model's constants."""

import importlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import least_squares

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.dynamic.tuning import read_constants, shipped_constants
from support.linked import KEYS, continent, nations


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "scripts")
    return importlib.import_module


def test_descending_block_by_block_finds_the_penalised_least_squares(script):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3, 50, 2))
    targets = np.tanh(inputs @ [1.2, -0.7]) + rng.normal(0, 0.1, (3, 50))
    blocks = [lambda x, n=n: np.tanh(inputs[n] @ x) - targets[n] for n in range(3)]
    *_, found = script("dynamic_constants.gauss_newton").descend(blocks, 2, sweeps=6, penalty=0.25)
    expected = least_squares(lambda x: np.concatenate([*(b(x) for b in blocks), x / 2]), [0, 0]).x
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_sample_is_walked_as_the_model_walks(script):
    matches = continent(seasons=1)
    matches["date"] -= np.timedelta64(1, "D")  # Rounds start on Fridays and Tuesdays.
    sample = script("dynamic_constants.sample").Sample(matches, "results", ["goals"])
    expected = DynamicStrength().walk_forward(matches, sample.scored[KEYS])[["supremacy", "pace"]]
    np.testing.assert_allclose(np.transpose(sample.walk(shipped_constants())), expected)


def test_a_fit_recovers_the_constant_that_made_the_forecasts(script):
    constants = shipped_constants()
    sample = script("dynamic_constants.sample").Sample(nations(days=12)[0], "results", ["goals"])

    def with_friendly(share):
        return replace(
            constants, cups={"nations": replace(constants.cups["nations"], friendly=share)}
        )

    target = sample.walk(with_friendly(0.6))[0]
    found = script("dynamic_constants.fitting").fitted(
        lambda free: with_friendly(free.size(1)),
        [lambda trial: 10 * (sample.walk(trial)[0] - target)],
        4,
    )
    assert found.cups["nations"].friendly == pytest.approx(0.6, abs=0.01)


def test_the_model_reads_what_the_script_writes(script, tmp_path):
    tune = script("tune_dynamic")
    tune.write(shipped_constants(), tmp_path / "constants.json")
    assert read_constants((tmp_path / "constants.json").read_bytes()) == shipped_constants()
