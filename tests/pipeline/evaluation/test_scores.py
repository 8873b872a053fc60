import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn import metrics

from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import likeliest
from pitchcast.models.scores import match_scores
from pitchcast.pipeline.evaluation.intervals import Estimate


def test_rps_on_a_worked_example():
    chances = np.array([[0.5, 0.3, 0.2]] * 3)
    rps = match_scores(chances, likeliest(chances), np.array([2, 1, 0]))["rps"]
    assert rps == pytest.approx([(0.25 + 0.04) / 2, (0.25 + 0.04) / 2, (0.25 + 0.64) / 2])


def test_log_loss_brier_and_intervals_match_other_libraries():
    rng = np.random.default_rng(0)
    chances, truth = rng.dirichlet([2] * 3, 200), rng.integers(3, size=200)
    scores = match_scores(chances, likeliest(chances), truth)
    assert scores["log_loss"].mean() == pytest.approx(metrics.log_loss(truth, chances[:, ::-1]))
    assert scores["brier"].mean() == pytest.approx(
        metrics.brier_score_loss(truth, chances[:, ::-1])
    )
    ours = Estimate.of([*(scores["rps"] - scores["brier"]), np.nan])
    theirs = stats.ttest_rel(scores["rps"], scores["brier"]).confidence_interval()
    assert (ours.low, ours.high, ours.matches) == pytest.approx((*theirs, 200))


@given(st.lists(st.floats(0.1, 1), min_size=3, max_size=3), st.floats(1.0, 1.15))
def test_removing_the_margin_solves_each_methods_equation(weights, book):
    quoted = np.array(weights) / sum(weights) * book
    odds = [1 / quoted]
    np.testing.assert_allclose(implied_probabilities(odds)[0], quoted / book)
    power = optimize.brentq(lambda k: (quoted**k).sum() - 1, 0.5, 10)
    np.testing.assert_allclose(implied_probabilities(odds, "power")[0], quoted**power, atol=1e-7)
    # Shin's bookmaker quotes q^2 / book = z p + (1 - z) p^2, with one z for all three outcomes.
    shin = implied_probabilities(odds, "shin")[0]
    assert np.ptp((quoted**2 / book - shin**2) / (shin - shin**2)) < 1e-6


@pytest.mark.parametrize("method", ["proportional", "power", "shin"])
def test_a_missing_price_gives_no_probabilities(method):
    assert np.isnan(implied_probabilities([[2, np.nan, 4]], method)).all()
