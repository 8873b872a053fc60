import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from pitchcast.models.capabilities import capabilities
from pitchcast.models.early_stopping import EarlyStopping
from pitchcast.models.networks import LSTM
from pitchcast.pipeline.execution.device import on_device

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(200, 3)), RNG.permutation(200), list("abc"))
Y = np.digitize(X["a"] + RNG.normal(size=200), [-0.5, 0.5])


def test_trees_stop_on_the_latest_rows():
    stopped = EarlyStopping(HistGradientBoostingClassifier(), validation_fraction=0.25).fit(X, Y)
    reference = HistGradientBoostingClassifier(early_stopping=True)
    reference.fit(X.iloc[:150], Y[:150], X_val=X.iloc[150:], y_val=Y[150:])
    assert stopped.estimator_.n_iter_ < 100
    np.testing.assert_array_equal(stopped.predict_proba(X), reference.predict_proba(X))


def test_a_network_stops_on_the_latest_windows():
    windows, model = np.stack([X] * 3, axis=1), EarlyStopping(LSTM())
    assert (capabilities(model).role, capabilities(model).window) == ("network", 3)
    with on_device("cpu"):
        held_out = windows[160:], Y[160:], None
        reference = LSTM().fit(windows[:160], Y[:160], validation=held_out)
        assert model.fit(windows, Y).estimator_.epochs_done_ == reference.epochs_done_ < 380


def test_a_model_that_cannot_stop_is_refused():
    with pytest.raises(TypeError, match="takes no validation rows"):
        EarlyStopping(LogisticRegression()).fit(X, Y)
