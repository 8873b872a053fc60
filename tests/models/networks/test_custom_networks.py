import pickle

import numpy as np
import pytest
from sklearn.base import clone

from pitchcast.models.networks import CustomNetwork

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(30, 5)), RNG.integers(3, size=30)


def compiled(features=5, outputs=3, last="softmax", activation="relu"):
    import keras

    layers = [keras.layers.Dense(4, activation), keras.layers.Dense(outputs, last)]
    model = keras.Sequential([keras.Input((features,)), *layers])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def test_builders_that_look_alike_train_their_own_networks():
    def build():
        return compiled(activation=activation)

    answers = set()
    for activation in ["relu", "tanh", "sigmoid"]:  # noqa: B007
        network = CustomNetwork(build, epochs=2).fit(X, Y)
        np.testing.assert_allclose(network.predict_proba(X), network.keras_model()(X), atol=1e-6)
        answers.add(network.predict_proba(X).tobytes())
    assert len(answers) == 3


def test_only_models_with_the_same_operations_share_a_program():
    import keras

    from pitchcast.models.networks.graph_key import graph_key

    def key(scale=1.0, dropout=0.1, gate="sigmoid", **limits):
        layers = [
            keras.layers.LSTM(2, recurrent_activation=gate, use_cudnn=False),
            keras.layers.Lambda(lambda values: values * scale),
            keras.layers.Dropout(dropout),
            keras.layers.Dense(3, "softmax", **limits),
        ]
        return graph_key(keras.Sequential([keras.Input((2, 5)), *layers]), (2, 5))

    others = [key(scale=2.0), key(dropout=0.2), key(gate="tanh")]
    others += [key(kernel_regularizer="l2"), key(kernel_constraint="non_neg")]
    assert len({key(), key(), *others}) == 1 + len(others)


def test_a_model_gives_its_architecture_and_is_left_untrained():
    model = compiled()
    before = model.get_weights()
    network = clone(CustomNetwork(model, epochs=2)).fit(X, Y)
    expected = network.predict_proba(X)
    np.testing.assert_array_equal(clone(network).fit(X, Y).predict_proba(X), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(network)).predict_proba(X), expected)
    other_seed = clone(network).set_params(random_state=1).fit(X, Y)
    assert np.abs(other_seed.predict_proba(X) - expected).max() > 0.01
    np.testing.assert_equal(model.get_weights(), before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"features": 18}, r"shape \(18,\), but these have the shape \(5,\).*`input_shape`"),
        ({"outputs": 2}, "must give three probabilities"),
        ({"last": None}, "must give three probabilities"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_before_training(arguments, message):
    with pytest.raises(ValueError, match=message):
        CustomNetwork(compiled, arguments).fit(X, Y)
