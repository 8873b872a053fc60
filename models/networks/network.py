"""A Keras model behind scikit-learn's interface."""

import random
import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
from annotated_types import Gt
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pitchcast.models.networks.examples import Examples, priors_from

if TYPE_CHECKING:
    import keras

    from pitchcast.models.networks.program import Program

Size = Annotated[int, Gt(0)]
Rate = Annotated[float, Gt(0)]

_SEEDING = threading.Lock()


class Network(ClassifierMixin, BaseEstimator):
    """A classifier trained by Adam on cross-entropy. A subclass writes `build`.

    Labels are 0 (away win), 1 (draw) and 2 (home win). A `batch_size` of None is the full batch.
    A subclass that sets `window` is given that many rows, ending at each match.

    Attributes:
        epochs_done_: The epochs behind the fitted weights. After early stopping it may be 0.
        n_features_in_: The number of features in a row, or in each row of a window.
        feature_names_in_: The columns, if `X` was a DataFrame.
    """

    grows: ClassVar[str] = "epochs"

    epochs: int = 100
    batch_size: int | None = None
    learning_rate: float = 0.01
    random_state: int = 0
    patience: int = 30
    """Early stopping gives up after this many epochs without a better validation loss."""

    rounds_up_rows: bool = False
    """Pad the training rows to a power of two, so that sets of many sizes share one compilation."""

    _has_offset = False
    _compiled: "Program | None" = None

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

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        offset: ArrayLike | None = None,
        validation: tuple[ArrayLike, ArrayLike, ArrayLike | None] | None = None,
    ) -> Self:
        """Train from the seed's initial weights.

        Args:
            X: An array or DataFrame of shape (n, features), or (n, window, features).
            y: n labels, or (n, 3) probabilities in the order of `classes_`.
            offset: (n, 3) log probabilities in the order of `classes_`. The network then learns a
                correction to them, which starts at exactly zero.
            validation: `(X, y, offset)` of other rows. Training then stops early, and keeps the
                weights with the lowest log loss on those rows, which may be the untrained ones.
        """
        examples = self._start(X, y, offset)
        if validation is None:
            self._train(examples, self.epochs)
        else:
            inputs, targets, its_offset = validation
            self._check_offset(its_offset)
            held_out = Examples.checked(self._inputs(inputs), targets, its_offset)
            self._train_while_improving(examples, held_out)
        return self

    def grow(self, X: ArrayLike, y: ArrayLike, size: int) -> Self:
        """Train on to `size` epochs in all. Any path there gives the same weights."""
        if hasattr(self, "state_"):
            self._check_offset(None)
            self._train(Examples.checked(self._inputs(X), y, None), size)
        else:
            self._train(self._start(X, y, None), size)
        return self

    def predict_proba(self, X: ArrayLike, offset: ArrayLike | None = None) -> np.ndarray:
        """(n, 3) probabilities in the order of `classes_`. Give `offset` if `fit` had one."""
        check_is_fitted(self, "state_")
        self._check_offset(offset)
        inputs = self._inputs(X)
        return self._probabilities(inputs, priors_from(offset, len(inputs)))

    def predict(self, X: ArrayLike, offset: ArrayLike | None = None) -> np.ndarray:
        return self.predict_proba(X, offset).argmax(axis=1)

    def keras_model(self) -> "keras.Model":
        """The trained network as an ordinary Keras model. An offset is not part of it."""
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
                _check_input_shape(model, input_shape)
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

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_compiled"}

    def _start(self, X: ArrayLike, y: ArrayLike, offset: ArrayLike | None) -> Examples:
        examples = Examples.checked(self._inputs(X, reset=True), y, offset)
        self.__dict__.pop("state_", None)
        self.input_shape_ = examples.inputs.shape[1:]
        self.classes_ = np.arange(3)
        self.epochs_done_ = 0
        self._has_offset = offset is not None
        self._compiled = None
        model = self.initial_model(self.input_shape_)
        if self._has_offset:
            _zero_output_layer(model, examples.inputs[:8])
        self.state_ = self._program().start(model)
        return examples

    def _train(self, examples: Examples, epochs: int) -> None:
        rows = len(examples.inputs)
        orders = (self.row_order(epoch, rows) for epoch in range(self.epochs_done_, epochs))
        self.state_ = self._program().train(
            self.state_,
            examples,
            orders,
            self.batch_size,
            self.learning_rate,
            padded=self.rounds_up_rows,
        )
        self.epochs_done_ = max(epochs, self.epochs_done_)

    def _train_while_improving(self, examples: Examples, held_out: Examples) -> None:
        best_loss, best_state, best_epoch = np.inf, self.state_, 0
        for epoch in range(self.epochs + 1):
            self._train(examples, epoch)
            loss = held_out.log_loss(self._probabilities(held_out.inputs, held_out.priors))
            if loss < best_loss:
                best_loss, best_state, best_epoch = loss, self.state_, epoch
            elif epoch - best_epoch >= self.patience:
                break
        self.state_, self.epochs_done_ = best_state, best_epoch

    def _probabilities(self, inputs: np.ndarray, priors: np.ndarray | None) -> np.ndarray:
        outputs = self._program().predict(self.state_, inputs)
        corrected = outputs if priors is None else outputs * priors
        return corrected / corrected.sum(axis=1, keepdims=True)

    def _inputs(self, X: ArrayLike, *, reset: bool = False) -> np.ndarray:
        inputs = np.asarray(X, "float32")
        if inputs.ndim < 2 or not inputs.size:
            raise ValueError(f"X must have rows of features, but has the shape {inputs.shape}")
        if not np.isfinite(inputs).all():
            raise ValueError("X holds NaN or infinity, which a network cannot take. Impute them.")
        validate_data(
            self, X if inputs.ndim == 2 else inputs[0], reset=reset, skip_check_array=True
        )
        if not reset and inputs.shape[1:] != self.input_shape_:
            raise ValueError(
                f"X has rows of shape {inputs.shape[1:]}, but was {self.input_shape_} in `fit`"
            )
        return inputs

    def _check_offset(self, offset: ArrayLike | None) -> None:
        if self._has_offset and offset is None:
            raise ValueError("this network learnt a correction to an offset, so it needs one")
        if not self._has_offset and offset is not None:
            raise ValueError("this network was fitted without an offset, so it cannot take one")

    def _program(self) -> "Program":
        from pitchcast.models.networks.program import Program, shared_program

        if self._compiled is None:
            template, shape = self.template(), self.input_shape_
            self._compiled = shared_program(
                (template._architecture(shape), template.rows_at_once()),
                lambda: Program(template.initial_model(shape), template.rows_at_once()),
            )
        return self._compiled

    def _architecture(self, input_shape: tuple[int, ...]) -> Hashable:
        """A value that is equal only for networks that one compiled program can train."""
        from pitchcast.models.networks.graph_key import graph_key

        model = self.initial_model(input_shape)
        _check_output(model, input_shape)
        return graph_key(model, input_shape)


def _check_input_shape(model: "keras.Model", input_shape: tuple[int, ...]) -> None:
    import keras

    if not isinstance(model, keras.Model):
        raise TypeError(f"expected a keras.Model, but a {type(model).__name__} was built")
    own = getattr(model, "input_shape", (None, *input_shape))[1:]
    sizes = zip(own, input_shape, strict=False)
    if len(own) != len(input_shape) or any(size not in {None, given} for size, given in sizes):
        raise ValueError(
            f"the Keras model takes rows of shape {own}, but these have the shape {input_shape}. "
            "Build it in a function with an `input_shape` parameter, and start it with "
            "keras.Input(input_shape)."
        )


def _check_output(model: "keras.Model", input_shape: tuple[int, ...]) -> None:
    outputs = np.asarray(model(np.full((2, *input_shape), 0.5, "float32")))
    if outputs.shape != (2, 3) or (outputs < 0).any() or abs(outputs.sum(axis=1) - 1).max() > 1e-3:
        raise ValueError(
            f"the Keras model must give three probabilities for a row, but gave "
            f"{outputs[0].round(3)}. End it with Dense(3, activation='softmax')."
        )


def _zero_output_layer(model: "keras.Model", inputs: np.ndarray) -> None:
    """Make the three outputs equal for any input, so that they leave an offset as it is."""
    for layer in reversed(model.layers):
        if getattr(layer, "units", None) == 3:
            weights = layer.get_weights()
            layer.set_weights([np.zeros_like(each) for each in weights])
            if not np.ptp(np.asarray(model(inputs))):
                return
            layer.set_weights(weights)
    raise ValueError("to correct an offset, a model must end with Dense(3, activation='softmax')")
