import numpy as np
import pytest

from pitchcast.models.networks import CNN, LSTM, MLP, CustomNetwork


class LSTMInParts(LSTM):
    def rows_at_once(self):
        return 16


def penalised(input_shape):
    import keras

    limits = {"kernel_regularizer": "l2", "kernel_constraint": keras.constraints.MaxNorm(0.8)}
    layers = [keras.layers.Dense(4, "tanh", **limits), keras.layers.Dense(3, "softmax")]
    return keras.Sequential([keras.Input(input_shape), *layers])


def sample(network, rows=70):
    rng = np.random.default_rng(0)
    window = getattr(network, "window", None)
    inputs = rng.random((rows, window, 5) if window else (rows, 5), dtype="float32")
    return inputs, rng.integers(3, size=rows)


@pytest.mark.parametrize(
    "network",
    [
        MLP(width1=7, width2=5, batch_size=32, epochs=12),
        LSTMInParts(hidden=3, steps=4, epochs=12),
        CNN(batch_size=32, epochs=3),
        CustomNetwork(penalised, epochs=3),
    ],
    ids=["mlp", "lstm", "cnn", "custom"],
)
def test_our_loop_and_keras_fit_reach_the_same_weights(network):
    import keras

    inputs, labels = sample(network)
    reference = network.initial_model(inputs.shape[1:])
    start = reference.get_weights()

    class SameBatches(keras.utils.PyDataset):
        """Every epoch's batches, end to end."""

        batches = tuple(
            batch
            for epoch in range(network.epochs)
            for batch in np.split(
                network.row_order(epoch, len(inputs)),
                range(network.batch_size or len(inputs), len(inputs), network.batch_size or 1),
            )
        )

        def __len__(self):
            return len(self.batches)

        def __getitem__(self, index):
            return inputs[self.batches[index]], labels[self.batches[index]]

    reference.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
    reference.fit(SameBatches(), shuffle=False, verbose=0)

    ours = network.fit(inputs, labels).keras_model().get_weights()
    for mine, theirs, before in zip(ours, reference.get_weights(), start, strict=True):
        np.testing.assert_allclose(mine, theirs, atol=2e-5)
        assert np.abs(mine - before).max() > 5e-3
    np.testing.assert_allclose(network.predict_proba(inputs), reference(inputs), atol=1e-5)


def test_training_in_stages_equals_training_at_once():
    at_once = MLP(batch_size=32, epochs=25)
    inputs, labels = sample(at_once)
    staged = MLP(batch_size=32).grow(inputs, labels, 7).grow(inputs, labels, 25)
    other_seed = MLP(batch_size=32, epochs=25, random_state=1).fit(inputs, labels)
    expected = at_once.fit(inputs, labels).predict_proba(inputs)
    np.testing.assert_array_equal(staged.predict_proba(inputs), expected)
    assert np.abs(other_seed.predict_proba(inputs) - expected).max() > 0.01


@pytest.mark.parametrize("kind", [MLP, LSTM, CNN])
def test_default_settings_learn_a_plain_signal_from_any_seed(kind):
    inputs, _ = sample(kind(), rows=600)
    # Features that are scaled to [0, 1] mostly lie near the middle.
    inputs = 0.4 + 0.2 * inputs
    match = inputs[:, -1] if inputs.ndim == 3 else inputs
    labels = np.digitize(match[:, 0] - match[:, 1], [-0.05, 0.01])
    for seed in range(3):
        assert kind(random_state=seed).fit(inputs, labels).score(inputs, labels) > 0.7
