import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax, softmax
from sklearn.metrics import log_loss

from pitchcast.models.networks import LSTM, MLP

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 4))
OFFSET = log_softmax(RNG.normal(size=(200, 3)), axis=1)
TRUTH = softmax(OFFSET + X[:, :3], axis=1)
Y = np.array([RNG.choice(3, p=row) for row in TRUTH])


def test_a_frame_s_columns_are_remembered_and_checked():
    frame = pd.DataFrame(X, columns=list("abcd"))
    network = MLP(epochs=3).fit(frame, Y)
    assert (list(network.feature_names_in_), network.n_features_in_) == (list("abcd"), 4)
    expected = MLP(epochs=3).fit(X, Y).predict_proba(X)
    np.testing.assert_array_equal(network.predict_proba(frame), expected)
    with pytest.raises(ValueError, match="same order"):
        network.predict_proba(frame[list("dcba")])


def test_certain_probabilities_teach_what_labels_do():
    expected = MLP(epochs=10).fit(X, Y).predict_proba(X)
    found = MLP(epochs=10).fit(X, np.eye(3)[Y]).predict_proba(X)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_correction_to_an_offset_is_learnt():
    network = MLP().fit(X, TRUTH, offset=OFFSET)
    assert np.abs(network.predict_proba(X, OFFSET) - TRUTH).mean() < 0.01
    with pytest.raises(ValueError, match="needs one"):
        network.predict_proba(X)


@pytest.mark.parametrize("network", [MLP(), LSTM(steps=2)], ids=["mlp", "lstm"])
def test_an_offset_that_training_cannot_improve_comes_back_unchanged(network):
    inputs = np.stack([X, X], axis=1) if isinstance(network, LSTM) else X
    network.fit(inputs, Y, offset=OFFSET, validation=(inputs, np.exp(OFFSET), OFFSET))
    assert network.epochs_done_ == 0
    np.testing.assert_allclose(network.predict_proba(inputs, OFFSET), np.exp(OFFSET), rtol=1e-12)


def test_early_stopping_keeps_the_best_epoch():
    train, held_out = (X[:120], Y[:120]), (X[120:], Y[120:])
    stopped = MLP(epochs=60).fit(*train, validation=(*held_out, None))
    growing = MLP()
    stages = [growing.grow(*train, epoch).predict_proba(held_out[0]) for epoch in range(61)]
    best = np.argmin([log_loss(held_out[1], stage) for stage in stages])
    assert 0 < stopped.epochs_done_ == best < 60
    np.testing.assert_array_equal(stopped.predict_proba(held_out[0]), stages[best])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": X * np.nan}, "NaN"),
        ({"y": Y + 1}, "labels must be 0, 1 or 2"),
        ({"y": Y[1:]}, "200 labels"),
        ({"y": 2 * TRUTH}, "sum to 1"),
        ({"offset": OFFSET[1:]}, "offset must have the shape"),
        ({"offset": OFFSET * np.nan}, "log probabilities"),
        ({"offset": OFFSET, "validation": (X, Y, None)}, "needs one"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        MLP(epochs=1).fit(**{"X": X, "y": Y} | change)


@pytest.mark.parametrize("batch_size", [None, 64])
def test_rounding_up_the_rows_changes_nothing(batch_size):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 3)), rng.integers(3, size=150)
    exact, padded = (MLP(epochs=12, batch_size=batch_size) for _ in range(2))
    padded.rounds_up_rows = True
    np.testing.assert_allclose(
        padded.fit(X, y).predict_proba(X), exact.fit(X, y).predict_proba(X), atol=1e-5
    )
