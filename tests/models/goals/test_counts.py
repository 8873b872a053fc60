import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, poisson

from pitchcast.models.goals import counts


def sample(*frequencies):
    return np.repeat(np.arange(len(frequencies)), frequencies)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=7).filter(any))
def test_the_likelihood_estimators_agree_and_nothing_beats_them(frequencies):
    goals = sample(*frequencies)
    fits = counts.zero_inflated_fits(goals)
    best = fits["maximum_likelihood"]
    for name in ("em", "zero_truncated"):
        assert (fits[name].rate, fits[name].w) == pytest.approx((best.rate, best.w), abs=1e-6)
    for fit in (*fits.values(), counts.CountFit(goals.mean())):
        assert 0 <= fit.w < 1
        assert fit.negative_log_likelihood(goals) >= best.negative_log_likelihood(goals) - 1e-9


def test_every_estimator_recovers_known_parameters():
    rng = np.random.default_rng(0)
    goals = rng.poisson(2, 20_000) * (rng.random(20_000) > 0.2)
    for fit in counts.zero_inflated_fits(goals).values():
        assert (fit.rate, fit.w) == pytest.approx((2, 0.2), abs=0.03)


def test_too_few_zeros_give_the_poisson():
    goals = sample(1, 15, 12, 6, 2, 0, 0, 0, 0, 2)
    assert set(counts.zero_inflated_fits(goals).values()) == {counts.CountFit(goals.mean(), 0)}
    assert counts.zero_inflation_test(goals).p_value == 1


def test_the_chi_square_pools_its_tail():
    goals = sample(8, 10, 9, 7, 3, 1)
    chances = np.append(poisson.pmf([0, 1, 2], goals.mean()), poisson.sf(2, goals.mean()))
    expected = chisquare([8, 10, 9, 11], 38 * chances, ddof=1)
    assert counts.chi_square_test(goals).p_value == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(
    "test", [counts.dispersion_test, counts.chi_square_test, counts.zero_inflation_test]
)
def test_a_test_rejects_poissons_at_its_level_and_inflated_samples_mostly(test):
    rng = np.random.default_rng(0)
    samples = rng.poisson(1.7, (1000, 150))
    assert np.mean([test(goals).p_value < 0.05 for goals in samples]) == pytest.approx(
        0.05, abs=0.02
    )
    inflated = samples[:50] * (rng.random((50, 150)) > 0.35)
    assert np.mean([test(goals).p_value < 0.05 for goals in inflated]) > 0.9
