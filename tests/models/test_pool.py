import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax

from pitchcast.models.correction import PoolCorrection
from pitchcast.models.networks import MLP
from pitchcast.models.pool import OpinionPool


def simulated(rows, seed=0):
    """Two members that each know half of the truth, one that guesses, the truth and the labels."""
    rng = np.random.default_rng(seed)
    first, second, noise = rng.normal(0, 0.8, (3, rows, 3))
    truth = softmax((first + second) / 2, axis=1)
    labels = (rng.random((rows, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    return *(softmax(logits, axis=1) for logits in (first, second, noise)), truth, labels


def test_true_weights_are_recovered():
    first, second, guess, truth, labels = simulated(20_000)
    members = np.hstack([first, second, guess])
    pool = OpinionPool().fit(members, labels)
    np.testing.assert_allclose(pool.weights_, [0.5, 0.5, 0], atol=0.03)
    np.testing.assert_allclose(pool.predict_proba(members), truth, atol=0.03)


def test_weights_are_a_stationary_point_of_the_posterior():
    first, second, _, _, labels = simulated(500)

    def log_posterior(weights):
        pooled = first ** weights[0] * second ** weights[1]
        chances = pooled[np.arange(500), labels] / pooled.sum(axis=1)
        prior = 7 * ((weights - [1, 0]) ** 2).sum() + 2500 * (weights.sum() - 1) ** 2
        return np.log(chances).sum() - prior / 2

    pool = OpinionPool(evidence=0, shrinkage=7).fit(np.hstack([first, second]), labels)
    np.testing.assert_allclose(approx_fprime(pool.weights_, log_posterior), 0, atol=1e-3)


def test_a_poor_first_member_is_overruled():
    _, _, guess, truth, labels = simulated(3000)
    assert OpinionPool().fit(np.hstack([guess, truth]), labels).weights_[0] < 0.08


def test_on_a_hundred_rows_a_good_first_member_keeps_most_of_the_weight():
    for seed in range(10):
        *members, truth, labels = simulated(100, seed)
        assert OpinionPool().fit(np.hstack([truth, *members]), labels).weights_[0] > 0.6


def test_neither_an_unseen_outcome_nor_a_certain_member_rules_anything_out():
    members = np.tile([0, 0, 1, 0.2, 0.3, 0.5], (6, 1))
    pool = OpinionPool().fit(members, [2, 2, 2, 2, 2, 0])
    assert pool.classes_.tolist() == [0, 1, 2]
    assert (pool.predict_proba(members) > 0).all()
    assert (pool.predict(members) == 2).all()


@pytest.mark.parametrize(
    ("columns", "labels", "message"), [(4, [0, 2], "three probabilities"), (3, [1, 3], "0, 1 or 2")]
)
def test_other_inputs_are_refused(columns, labels, message):
    with pytest.raises(ValueError, match=message):
        OpinionPool().fit(np.full((2, columns), 0.3), labels)


def test_learning_towards_the_truth_needs_far_fewer_rows_than_learning_from_results():
    first, second, guess, truth, labels = simulated(150)
    members = np.hstack([first, second, guess])
    errors = [
        abs(OpinionPool(shrinkage=0).fit(members, y).weights_ - [0.5, 0.5, 0]).max()
        for y in (truth, labels)
    ]
    assert errors[0] < errors[1] / 2


def test_a_network_corrects_the_pool_only_where_it_can():
    _, _, _, truth, labels = simulated(1500)
    lopsided = truth * [1, 0.3, 1] / (truth @ [1, 0.3, 1])[:, None]
    network = MLP(width1=4, width2=4, batch_size=None, epochs=60)
    left_alone, mended = (PoolCorrection(network).fit(each, labels) for each in (truth, lopsided))
    np.testing.assert_allclose(
        left_alone.predict_proba(truth), left_alone.pool_.predict_proba(truth)
    )
    errors = [abs(each.predict_proba(lopsided) - truth).mean() for each in (mended, mended.pool_)]
    assert errors[0] < errors[1] / 2
