"""The built-in networks, and the wrapper for a user's own."""

import inspect
import math
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Self

from sklearn.base import clone

from pitchcast.models.networks.network import Network, Rate, Size

if TYPE_CHECKING:
    import keras

_TRAINING_ONLY = {"epochs", "batch_size", "learning_rate", "random_state"}
_WIDTH_BLOCK = 32
_ACTIVATIONS_AT_ONCE = 2_000_000


def _classifier(input_shape: tuple[int, ...], *hidden: "keras.Layer") -> "keras.Model":
    import keras

    output = keras.layers.Dense(3, activation="softmax")
    return keras.Sequential([keras.Input(input_shape), *hidden, output])


class _BuiltIn(Network):
    """A network that its settings describe fully, so it need not be traced to find its program."""

    def _architecture(self, input_shape: tuple[int, ...]) -> Hashable:
        if type(self) not in {MLP, LSTM, CNN}:
            return super()._architecture(input_shape)
        settings = [item for item in self.get_params().items() if item[0] not in _TRAINING_ONLY]
        return type(self), input_shape, *settings


class MLP(_BuiltIn):
    """A perceptron with two hidden ReLU layers.

    The defaults are Yi and Lee's (2020).
    """

    def __init__(
        self,
        *,
        width1: Size = 21,
        width2: Size = 18,
        epochs: Size = 200,
        batch_size: Size | None = 1024,
        learning_rate: Rate = 0.01,
        random_state: int = 0,
    ) -> None:
        self.width1 = width1
        self.width2 = width2
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def build(self, input_shape: tuple[int, ...]) -> "keras.Model":
        from keras.layers import Dense

        return _classifier(input_shape, Dense(self.width1, "relu"), Dense(self.width2, "relu"))

    def template(self) -> Network:
        width = _WIDTH_BLOCK * math.ceil(max(self.width1, self.width2) / _WIDTH_BLOCK)
        return clone(self).set_params(width1=width, width2=width)

    def multiplications(self, features: int) -> int:
        return features * self.width1 + self.width1 * self.width2 + 3 * self.width2


class LSTM(_BuiltIn):
    """An LSTM over the league's latest `steps` matches, ending at the one to predict.

    The defaults are Yi and Lee's (2020), who do not give a batch size; ours is the full batch.
    """

    def __init__(
        self,
        *,
        hidden: Size = 4,
        steps: Size = 3,
        epochs: Size = 380,
        batch_size: Size | None = None,
        learning_rate: Rate = 0.01,
        random_state: int = 0,
    ) -> None:
        self.hidden = hidden
        self.steps = steps
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    @property
    def window(self) -> int:
        return self.steps

    def build(self, input_shape: tuple[int, ...]) -> "keras.Model":
        import keras

        # XLA cannot compile the cuDNN kernel that Keras would pick on a GPU.
        return _classifier(input_shape, keras.layers.LSTM(self.hidden, use_cudnn=False))

    def multiplications(self, features: int) -> int:
        # The gates' activations cost about as much as 40 more inputs.
        return self.steps * 4 * self.hidden * (features + self.hidden + 40)

    def rows_at_once(self) -> int:
        return max(32, _ACTIVATIONS_AT_ONCE // (self.steps * self.hidden))


class CNN(_BuiltIn):
    """A 1-D convolution over the league's latest `steps` matches, then a softmax."""

    def __init__(
        self,
        *,
        filters: Size = 8,
        kernel: Size = 2,
        steps: Size = 3,
        epochs: Size = 200,
        batch_size: Size | None = None,
        learning_rate: Rate = 0.01,
        random_state: int = 0,
    ) -> None:
        self.filters = filters
        self.kernel = kernel
        self.steps = steps
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    @property
    def window(self) -> int:
        return self.steps

    def build(self, input_shape: tuple[int, ...]) -> "keras.Model":
        from keras.layers import Conv1D, Flatten

        # Not ReLU: on features that are all positive, so few filters can all fall silent.
        convolution = Conv1D(self.filters, self.kernel, padding="causal", activation="tanh")
        # Flattened, not pooled: the last row is the match itself, and must stay apart.
        return _classifier(input_shape, convolution, Flatten())

    def multiplications(self, features: int) -> int:
        return self.steps * self.filters * (self.kernel * features + 3)


class CustomNetwork(Network):
    """A network from a Keras model, its class, or a function that returns one.

    Args:
        builder: A class or function is called with `arguments`, and with `input_shape` if it has
            such a parameter. A model gives only its architecture: each fit trains a copy, from the
            seed's initial weights. What `compile` set is not used.
        arguments: The builder's own keyword arguments.
        window: Give the network this many rows, ending at each match.
    """

    def __init__(
        self,
        builder: "Callable[..., keras.Model] | keras.Model",
        arguments: dict[str, Any] | None = None,
        *,
        window: Size | None = None,
        epochs: Size = 100,
        batch_size: Size | None = None,
        learning_rate: Rate = 0.01,
        random_state: int = 0,
    ) -> None:
        self.builder = builder
        self.arguments = arguments
        self.window = window
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def build(self, input_shape: tuple[int, ...]) -> "keras.Model":
        import keras

        if isinstance(self.builder, keras.Model):
            return keras.models.clone_model(self.builder)
        arguments = dict(self.arguments or {})
        if "input_shape" in inspect.signature(self.builder).parameters:
            arguments["input_shape"] = input_shape
        return self.builder(**arguments)

    def __sklearn_clone__(self) -> Self:
        # The builder is never changed, and Keras would copy a model by saving and loading it.
        return type(self)(**self.get_params(deep=False))
