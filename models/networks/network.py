"""A Keras model behind scikit-learn's interface."""

import random
import threading
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
from annotated_types import Gt
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

if TYPE_CHECKING:
    import keras

    from pitchcast.models.networks.program import Program

Size = Annotated[int, Gt(0)]
Rate = Annotated[float, Gt(0)]

_TRAINING_ONLY = {"epochs", "learning_rate", "random_state"}
_SEEDING = threading.Lock()


class Network(ClassifierMixin, BaseEstimator):
    """A classifier trained by Adam on cross-entropy. A subclass writes `build`.

    Labels are 0 (away win), 1 (draw) and 2 (home win). A `batch_size` of None is the full batch.
    A subclass that sets `window` is given that many rows, ending at each match.
    """

    grows: ClassVar[str] = "epochs"

    epochs: int = 100
    batch_size: int | None = None
    learning_rate: float = 0.01
    random_state: int = 0

    def __init__(
        self,
        *,
        epochs: Size = 100,
        batch_size: Size | None = None,
        learning_rate: Rate = 0.01,
        random_state: int = 0,
    ) -> None:
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def build(self, input_shape: tuple[int, ...]) -> "keras.Model":
        """A new model from one row's shape to a softmax over the three labels."""
        raise NotImplementedError

    def template(self) -> "Network":
        """The network whose compiled program trains this one.

        It may be wider, if units whose weights are all zero stay so and change nothing.
        """
        return self

    def multiplications(self, features: int) -> int:
        """Roughly, the arithmetic in one row's forward pass. Searches ration epochs by it."""
        return 1000 * (getattr(self, "window", None) or 1)

    def rows_at_once(self) -> int | None:
        """A cap on the rows held in memory. A larger batch's gradient is summed in parts."""
        return None

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.__dict__.pop("state_", None)
        return self.grow(X, y, self.epochs)

    def grow(self, X: np.ndarray, y: np.ndarray, size: int) -> Self:
        """Train on to `size` epochs in all. Any path there gives the same weights."""
        if not np.isin(y, [0, 1, 2]).all():
            raise ValueError(f"labels must be 0, 1 or 2, but found {np.unique(y)}")
        self.input_shape_ = np.shape(X)[1:]
        if not hasattr(self, "state_"):
            self.classes_ = np.arange(3)
            self.state_ = self._program().start(self.initial_model(self.input_shape_))
            self.epochs_done_ = 0
        orders = (self.row_order(epoch, len(X)) for epoch in range(self.epochs_done_, size))
        self.state_ = self._program().train(
            self.state_, X, y, orders, self.batch_size, self.learning_rate
        )
        self.epochs_done_ = max(size, self.epochs_done_)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self, "state_")
        return self._program().predict(self.state_, X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def keras_model(self) -> "keras.Model":
        """The trained network as an ordinary Keras model."""
        check_is_fitted(self, "state_")
        model = self.initial_model(self.input_shape_)
        self._program().copy_weights(self.state_, into=model)
        return model

    def initial_model(self, input_shape: tuple[int, ...]) -> "keras.Model":
        """The untrained model for this seed."""
        # Keras seeds its layers from `random`. Its own set_random_seed would also reset
        # TensorFlow, and throw away every compiled program.
        with _SEEDING:
            outer_state = random.getstate()
            random.seed(self.random_state)
            try:
                model = self.build(input_shape)
                if not model.built:
                    model(np.zeros((1, *input_shape), "float32"))
            finally:
                random.setstate(outer_state)
        return model

    def row_order(self, epoch: int, rows: int) -> np.ndarray:
        """The order in which an epoch visits the rows."""
        if (self.batch_size or rows) >= rows:
            return np.arange(rows)
        return np.random.default_rng([self.random_state, epoch]).permutation(rows)

    def _program(self) -> "Program":
        from pitchcast.models.networks.program import shared_program

        template = self.template()
        settings: dict[str, Any] = template.get_params(deep=False)
        shape = repr({name: settings[name] for name in sorted(settings.keys() - _TRAINING_ONLY)})
        return shared_program(
            (type(template), shape, self.input_shape_),
            lambda: template.initial_model(self.input_shape_),
            template.rows_at_once(),
        )
