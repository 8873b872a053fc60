import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from pitchcast.models.mass import main_effects

SEEDS = st.integers(0, 10**6)


def random_frames(seed, frames=3, players=9):
    rng = np.random.default_rng(seed)
    teams = rng.permutation(np.arange(players) % 2)
    return rng.uniform(-30, 30, (frames, players, 2)), teams


def by_definition(points, teams, count):
    """Densities pair by pair, and the log-linear model by least squares."""
    n = len(points)
    log_flow = np.zeros((n, n))
    for i, j in np.ndindex(n, n):
        if i != j:
            radius = math.dist(points[i], points[j])
            others = [k for k in range(n) if k != i and (count == "all" or teams[k] != teams[i])]
            met = sum(math.dist(points[i], points[k]) <= radius + 1.7 for k in others)
            log_flow[i, j] = math.log(max(met, 1) / (math.pi * max(radius, 0.1)))
    rows, columns = np.kron(np.eye(n), np.ones((n, 1))), np.kron(np.ones((n, 1)), np.eye(n))
    effects = np.linalg.lstsq(np.hstack([rows, columns]), log_flow.ravel())[0].reshape(2, n)
    return effects - effects.mean(axis=1, keepdims=True)


def test_the_four_player_example():
    effects = main_effects([[(0, 0), (20, 0), (3, 0), (0, 4)]], list("aabb"))
    expected = [
        [[0.463778, -0.550421, 0.102048, -0.015405]],
        [[0.117204, -0.377134, 0.102048, 0.157882]],
        [[0.308471, -0.604362, 0.120028, 0.175862]],
        [[0.135184, -0.329709, 0.018662, 0.175862]],
    ]
    np.testing.assert_allclose(effects, expected, atol=1e-6)


@examples(max_examples=30)
@given(SEEDS, st.integers(2, 22))
def test_agrees_with_the_definition_even_when_players_coincide(seed, players):
    points, teams = random_frames(seed, frames=1, players=players)
    points[0, 1] = points[0, 0]
    effects = np.array(main_effects(points, teams))[:, 0]
    expected = [by_definition(points[0], teams, count) for count in ("opponents", "all")]
    np.testing.assert_allclose(effects, np.concatenate(expected), atol=1e-9)


@examples(max_examples=30)
@given(SEEDS, st.floats(0, 2 * math.pi), st.floats(0.01, 100))
def test_moving_mirroring_scaling_and_reordering_change_nothing(seed, angle, scale):
    points, teams = random_frames(seed)
    mirror = np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), -np.cos(angle)]])
    order = np.random.default_rng(seed).permutation(len(teams))
    moved = main_effects(
        (points[:, order] @ mirror + [7, -40]) * scale,
        teams[order],
        radius_m=1.7 * scale,
        min_distance_m=0.1 * scale,
    )
    original = np.array(main_effects(points, teams))
    np.testing.assert_allclose(moved, original[..., order], atol=1e-9)
    np.testing.assert_allclose(original.sum(axis=2), 0, atol=1e-9)


def test_each_frame_is_fitted_among_its_own_players():
    points, teams = random_frames(0, frames=300)
    on_pitch = np.ones((300, 9), dtype=bool)
    on_pitch[:150, 2] = on_pitch[131:, 5] = False
    log_lambda = main_effects(points, teams, on_pitch=on_pitch).log_lambda
    assert (np.isnan(log_lambda) == ~on_pitch).all()
    for frame in (0, 127, 128, 130, 131, 149, 150, 299):
        playing = on_pitch[frame]
        expected = by_definition(points[frame, playing], teams[playing], "opponents")[0]
        np.testing.assert_allclose(log_lambda[frame, playing], expected, atol=1e-9)


def test_one_untracked_player_leaves_the_whole_frame_without_mass():
    points, teams = random_frames(0)
    points[1, 4, 0] = np.nan
    missing = np.isnan(main_effects(points, teams).log_lambda)
    assert missing.sum(axis=1).tolist() == [0, 9, 0]


@pytest.mark.parametrize(
    ("shape", "teams", "message"),
    [
        ((4, 2), "aabb", r"shape \(frames, players, 2\)"),
        ((1, 4, 2), "aabc", "two teams"),
        ((1, 60, 2), "ab" * 30, "at most 50 players"),
    ],
)
def test_bad_arguments_are_named(shape, teams, message):
    with pytest.raises(ValueError, match=message):
        main_effects(np.zeros(shape), list(teams))
