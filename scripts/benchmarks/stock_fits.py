"""The fits of epl-published.yaml through stock `fit` calls, one after another.

It starts from a run's features.csv and writes no report, which favours it.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from pitchcast.models.networks import Network
from pitchcast.pipeline.config.loading import load_config
from pitchcast.pipeline.stacking.estimators import make_estimator

CLASSICAL = {"logistic": LogisticRegression, "svm": SVC, "random_forest": RandomForestClassifier}


def predict(
    name: str,
    params: dict[str, Any],
    seed: int,
    values: np.ndarray,
    labels: np.ndarray,
    taught: int,
) -> np.ndarray:
    """Fit on the first `taught` rows, and return labels for the rest."""
    if name in CLASSICAL:
        model = CLASSICAL[name](**params, random_state=seed)
        return model.fit(values[:taught], labels[:taught]).predict(values[taught:])
    import keras

    network: Network = make_estimator(name, params, seed)
    if steps := params.get("steps"):
        padded = np.pad(values, [(steps - 1, 0), (0, 0)])
        values = np.lib.stride_tricks.sliding_window_view(padded, steps, axis=0).swapaxes(1, 2)
    model = network.initial_model(values.shape[1:])
    model.compile(keras.optimizers.Adam(network.learning_rate), "sparse_categorical_crossentropy")
    batch = network.batch_size or taught
    model.fit(values[:taught], labels[:taught], batch, network.epochs, verbose=0)
    return model.predict(values[taught:], batch_size=len(values), verbose=0).argmax(axis=1)


def main(path: str) -> None:
    config, table = load_config("epl-published").config, pd.read_csv(path)
    train, validation = (int((table["split"] == name).sum()) for name in ("train", "validation"))
    values = table.loc[:, "home_possession":"away_rank"].to_numpy()
    values = MinMaxScaler(clip=True).fit(values[:train]).transform(values)
    labels = table["label"].to_numpy()
    for seed in config.all_seeds:
        members = config.base_learners.items()
        merged = np.column_stack(
            [predict(n, e.params, seed, values, labels, train) for n, e in members]
        )
        for name, entry in config.meta_candidates.items():
            predict(name, entry.params, seed, merged[:validation], labels[train:], validation // 2)
        meta = config.meta_learner.model
        predict(meta, config.meta_candidates[meta].params, seed, merged, labels[train:], validation)


if __name__ == "__main__":
    main(sys.argv[1])
