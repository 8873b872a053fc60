"""The compiled training loop beside Keras's `fit`, and the wait for one prediction."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Measurement, best_seconds
from pitchcast.models.networks import LSTM, MLP, Network
from pitchcast.pipeline.execution.device import on_device

# The paper's training set.
ROWS, FEATURES = 3329, 18


def measure(data: Path) -> Iterator[Measurement]:
    networks = {
        "MLP at batch 2": MLP(batch_size=2),
        "LSTM of 4 units over 3 steps": LSTM(),
        "LSTM of 128 units over 100 steps": LSTM(hidden=128, steps=100),
    }
    with on_device("cpu"):
        found = [row for name, network in networks.items() for row in compare(name, network)]
    yield from found


def compare(name: str, network: Network) -> Iterator[Measurement]:
    import keras

    rng, window = np.random.default_rng(0), getattr(network, "window", None)
    X = rng.random((ROWS, window, FEATURES) if window else (ROWS, FEATURES), "float32")
    y = rng.integers(3, size=ROWS)
    stock = network.initial_model(X.shape[1:])
    stock.compile(keras.optimizers.Adam(network.learning_rate), "sparse_categorical_crossentropy")
    network.grow(X, y, 1)
    ours = best_seconds(lambda: network.grow(X, y, network.epochs_done_ + 1))
    theirs = best_seconds(lambda: stock.fit(X, y, network.batch_size or ROWS, verbose=0))
    yield Measurement(f"{name}: one epoch", ours, peer_seconds=theirs)
    yield Measurement(f"{name}: one row", best_seconds(lambda: network.predict_proba(X[:1])))
