"""The filter's mathematics, against references that share no code with it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.dynamic.axis import Axis, Trait
from pitchcast.models.dynamic.belief import Belief
from pitchcast.models.dynamic.prices import implied_supremacy_and_pace, score_grid
from pitchcast.models.dynamic.stakes import PointsTable, Stakes
from pitchcast.models.dynamic.tuning import Level, Weights, shipped_constants

HALF_LIFE, DRIFT, SPREAD, ADVANTAGE_SPREAD, NOISE = 90, 0.5, 0.3, 0.1, 1.2
table_of = partial(PointsTable, Stakes(gains=(0.37, 0.13, 0.09, 0.25, 0.13), reach=2.1, fading=0.1))


class OneTrait(DynamicStrength):
    def constants(self):
        axis = Axis(
            usual=0.25,
            league=(Trait(spread=ADVANTAGE_SPREAD),),
            club=(Trait(spread=SPREAD, half_life_days=HALF_LIFE, drift=DRIFT),),
            founder_spread=SPREAD,
            shift_spread=0.1,
        )
        weights = Weights(goal=1, win=0, result_noise=NOISE)
        level = Level(supremacy=axis, weights=weights, scale=1, doubt=1, blind_spot=0)
        return replace(shipped_constants(), levels={"results": level})


def test_filter_and_outlook_equal_a_gaussian_process_solved_in_one_batch():
    rng = np.random.default_rng(0)
    clubs = np.array([rng.permutation(4) for _ in range(15)]).reshape(-1, 2)
    days = np.repeat(rng.integers(2, 20, 15).cumsum(), 2)
    days -= days[0]
    goals = rng.poisson(1.4, (30, 2))
    table = pd.DataFrame(
        {
            "season": "2020",
            "date": pd.Timestamp(2020, 1, 1) + pd.to_timedelta(days, "D"),
            "home_team": clubs[:, 0].astype(str),
            "away_team": clubs[:, 1].astype(str),
            "home_goals": goals[:, 0],
            "away_goals": goals[:, 1],
        }
    )
    rate = np.log(2) / HALF_LIFE
    apart, summed = np.abs(days[:, None] - days), days[:, None] + days
    settled = DRIFT**2 / 365 / (2 * rate)
    in_time = settled * np.exp(-rate * apart) + (SPREAD**2 - settled) * np.exp(-rate * summed)
    sides = np.eye(4)[clubs[:, 0]] - np.eye(4)[clubs[:, 1]]
    kernel = ADVANTAGE_SPREAD**2 + sides @ sides.T * in_time
    past, future = slice(20), slice(20, None)
    gain = kernel[future, past] @ np.linalg.inv(kernel[past, past] + NOISE**2 * np.eye(20))

    model = OneTrait().fit(table[past])
    dates = pd.DatetimeIndex(table["date"][future])
    outlook = model.team_outlook(list("0123"), dates, season="2020")

    margins, supremacy = goals[past] @ [1, -1], model.forecast(table[future])["supremacy"]
    np.testing.assert_allclose(supremacy, 0.25 + gain @ (margins - 0.25), atol=1e-6)
    between_clubs = kernel - ADVANTAGE_SPREAD**2
    shared = between_clubs[future, past]
    noisy = kernel[past, past] + NOISE**2 * np.eye(20)
    expected = between_clubs[future, future] - shared @ np.linalg.solve(noisy, shared.T)
    reading = (np.eye(10)[:, :, None] * sides[future]).reshape(10, -1)
    np.testing.assert_allclose(reading @ outlook.covariance @ reading.T, expected, atol=1e-6)


def test_an_update_adds_precisions():
    rng = np.random.default_rng(1)
    root, design = rng.normal(size=(2, 5, 5))
    prior = Belief(rng.normal(size=5), root @ root.T + np.eye(5))
    values, noise = rng.normal(size=5), rng.uniform(0.1, 2, 5)
    precision = np.linalg.inv(prior.covariance)
    covariance = np.linalg.inv(precision + design.T / noise @ design)

    posterior = prior.updated(design, values, noise)

    np.testing.assert_allclose(posterior.covariance, covariance, atol=1e-10)
    mean = covariance @ (precision @ prior.mean + design.T @ (values / noise))
    np.testing.assert_allclose(posterior.mean, mean, atol=1e-10)


@pytest.mark.parametrize("has_totals", [True, False])
def test_prices_give_back_the_supremacy_and_pace_that_made_them(has_totals):
    truth = np.random.default_rng(2).uniform([-1.8, 0], [2.2, 0.6], (50, 2))
    grid = score_grid(*truth.T)
    over = poisson.sf(2, grid.expected_goals().sum(axis=1)) if has_totals else np.full(50, np.nan)
    totals = np.column_stack([over, 1 - over])

    implied = implied_supremacy_and_pace(grid.outcomes() ** -0.95, totals**-0.95)

    np.testing.assert_allclose(implied, truth, atol=0.01)


def test_prices_that_no_goal_rates_explain_are_left_out():
    odds = np.array([[9, 1.2, 9], [np.nan, 3, 3]])
    assert np.isnan(implied_supremacy_and_pace(odds, np.full((2, 2), np.nan))).all()


def test_stakes_belong_to_clubs_near_a_line_late_in_the_season():
    points = np.array([80, 79, 66, 65, 64, *range(51, 42, -1), 42, 42, 31, 30, 29, 10.0])
    late = table_of(points, np.full(20, 37)).gains
    leader, middle, struggler, doomed = late[[0, 9, 17, 19]]
    assert min(leader, struggler) > 0.2
    assert max(middle, doomed) < 0.01
    assert table_of(points / 4, np.full(20, 9)).gains.max() < 0.05
    assert not table_of(points, np.full(20, 38)).gains.any()


def test_a_season_is_expected_to_be_as_long_as_the_last():
    assert table_of(np.zeros(10), np.full(10, 36)).next_season().meetings == 4
    assert table_of(np.zeros(10), np.full(10, 5)).next_season().meetings == 2


def test_a_relegated_club_has_nothing_to_play_for_unless_only_two_go_down():
    points = np.array([88, 86, *range(70, 42, -2), 33, 26, 24, 16.0])
    assert table_of(points, np.full(20, 37), relegated=3).gains[18] == 0
    assert table_of(points, np.full(20, 37), relegated=2).gains[18] > 0.05


def test_a_cup_tie_has_no_stakes():
    points = np.array([88, 86, *range(70, 34, -2)], dtype=float)
    twice = np.array([[0, 9], [9, 0]])
    table = table_of(points, np.full(20, 34.0)).after(twice, np.ones((2, 2)), relegated=3)
    league_match, third_meeting, visitor = table.stakes(np.array([[0, 10], [0, 9], [0, 20]]))
    assert league_match > 0.1
    assert third_meeting == visitor == 0
