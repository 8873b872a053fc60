import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import poisson, skellam

from pitchcast.models.goals import ScoreGrid

HOME, AWAY = np.array([1.6, 0.4, 3.1]), np.array([1.1, 2.2, 0.3])
GRID = ScoreGrid.poisson(HOME, AWAY)


def close(expected):
    return pytest.approx(np.asarray(expected), abs=1e-8)


def test_outcomes_follow_the_skellam_distribution():
    margin = skellam(HOME, AWAY)
    assert GRID.outcomes() == close(np.transpose([margin.sf(0), margin.pmf(0), margin.cdf(-1)]))


def test_goal_markets_follow_the_poisson_distribution():
    assert GRID.expected_goals() == close(np.transpose([HOME, AWAY]))
    assert GRID.exact(2, 1) == close(poisson.pmf(2, HOME) * poisson.pmf(1, AWAY))
    assert GRID.exact(50, 0) == close([0, 0, 0])
    assert GRID.over(2.5) == close(poisson.sf(2, HOME + AWAY))
    assert GRID.over(2) + GRID.under(2) == close(1 - poisson.pmf(2, HOME + AWAY))
    assert GRID.both_score() == close(poisson.sf(0, HOME) * poisson.sf(0, AWAY))


def test_asian_handicaps_settle_as_a_bookmaker_would():
    margin = skellam(HOME, AWAY)
    by_two, by_one, level, lost = margin.sf(1), margin.pmf(1), margin.pmf(0), margin.cdf(-1)
    assert GRID.asian_handicap(-1) == close(np.transpose([by_two, by_one, level + lost]))
    assert GRID.asian_handicap(-0.75) == close(
        np.transpose([by_two + by_one / 2, by_one / 2, level + lost])
    )
    assert GRID.asian_handicap(0.25) == close(
        np.transpose([by_two + by_one + level / 2, level / 2, lost])
    )
    assert GRID.asian_handicap(0.5) == close(np.transpose([1 - lost, 0 * lost, lost]))
    with pytest.raises(ValueError, match=r"multiple of 0\.25, not 0\.3"):
        GRID.asian_handicap(0.3)


def test_the_likeliest_scores_come_first():
    scores, chances = GRID.likeliest(2)
    assert scores[:2].tolist() == [[[1, 1], [1, 0]], [[0, 2], [0, 1]]]
    assert chances[0] == close([GRID.exact(1, 1)[0], GRID.exact(1, 0)[0]])


def test_the_low_score_correction_is_that_of_dixon_and_coles():
    rho = -0.1
    corrected = ScoreGrid.poisson(HOME, AWAY, rho)
    taus = {
        (0, 0): 1 - HOME * AWAY * rho,
        (0, 1): 1 + HOME * rho,
        (1, 0): 1 + AWAY * rho,
        (1, 1): 1 - rho,
        (2, 1): 1,
    }
    for score, tau in taus.items():
        assert corrected.exact(*score) == close(tau * GRID.exact(*score))


@given(st.floats(0, 15), st.floats(0, 15), st.floats(-5, 5))
def test_any_correction_leaves_a_distribution(home, away, rho):
    cells = ScoreGrid.poisson([home], [away], rho).probabilities
    assert cells.min() >= 0
    assert cells.sum() == pytest.approx(1)


def test_rescaling_meets_the_outcomes_and_keeps_the_scores_within_each():
    wanted = np.array([[0.2, 0.3, 0.5], [0.6, 0.3, 0.1], [1, 0, 0]])
    rescaled = GRID.with_outcomes(wanted)
    assert rescaled.outcomes() == close(wanted)
    assert rescaled.exact(3, 0) / rescaled.exact(2, 1) == close(GRID.exact(3, 0) / GRID.exact(2, 1))


def test_a_quarter_total_is_half_a_stake_on_each_neighbour():
    three, more = poisson.pmf(3, HOME + AWAY), poisson.sf(3, HOME + AWAY)
    expected = np.column_stack([more + three / 2, three / 2, 1 - more - three])
    np.testing.assert_allclose(GRID.over(2.75), expected, atol=1e-6)
    np.testing.assert_allclose(GRID.under(2.75), expected[:, ::-1], atol=1e-6)
    np.testing.assert_allclose(GRID.asian_total(3)[:, 1], three, atol=1e-6)
