"""A whole training loop compiled by XLA.

On networks this small, Keras' `fit` spends nearly all its time between steps. Here ten epochs are
one call, and the weights are arguments, so one compilation serves every seed and learning rate.
"""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from pitchcast.models.networks.examples import Examples

_EPOCHS_PER_CALL = 10
_PREDICTION_ROWS = 384
_PROGRAMS_KEPT = 64
_FEWEST_PADDED = 1024
# Keras' defaults for Adam.
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7


class State(NamedTuple):
    """All that training changes. The trainable weights and their moments are flat vectors."""

    weights: Any
    mean: Any
    variance: Any
    steps: Any
    non_trainable: list[Any]


class Program:
    """Trains and runs any weights that fit inside one model's."""

    def __init__(self, model: keras.Model, rows_at_once: int | None) -> None:
        self._model = model
        self._rows_at_once = rows_at_once
        # A large network gets small blocks, or one row would cost it as much as hundreds.
        self._prediction_rows = _PREDICTION_ROWS
        if rows_at_once:
            self._prediction_rows = min(_PREDICTION_ROWS, max(16, rows_at_once // 16))
        self._shapes = [tuple(variable.shape) for variable in model.trainable_variables]
        self._run_steps = tf.function(self._steps, jit_compile=True, autograph=False)
        self._run_forward = tf.function(self._forward, jit_compile=True, autograph=False)

    def start(self, model: keras.Model) -> State:
        padded = [
            np.pad(own.numpy(), [(0, extra) for extra in np.subtract(shape, tuple(own.shape))])
            for own, shape in zip(model.trainable_variables, self._shapes, strict=True)
        ]
        weights = np.concatenate([part.ravel() for part in padded])
        others = [variable.numpy() for variable in model.non_trainable_variables]
        return State(weights, 0 * weights, 0 * weights, np.zeros((), "float32"), others)

    def copy_weights(self, state: State, *, into: keras.Model) -> None:
        for own, full in zip(into.trainable_variables, self._split(state.weights), strict=True):
            own.assign(full[tuple(slice(size) for size in own.shape)])
        for own, value in zip(into.non_trainable_variables, state.non_trainable, strict=True):
            own.assign(value)

    def train(
        self,
        state: State,
        examples: Examples,
        orders: Iterable[np.ndarray],
        batch_size: int | None,
        learning_rate: float,
        *,
        padded: bool = False,
    ) -> State:
        """One epoch for each order of the rows. If `padded`, the arrays have round sizes."""
        count = len(examples.inputs)
        room = max(_FEWEST_PADDED, 1 << (count - 1).bit_length()) if padded else count
        places, shares = _batch_layout(count, room, batch_size, self._rows_at_once)
        if room > count:
            examples = Examples._make(
                None if each is None else np.resize(each, (room, *each.shape[1:]))
                for each in examples
            )
        batches = math.ceil(count / (batch_size or count))
        sizes = np.asarray(batches, "int32"), np.asarray(learning_rate, "float32")
        remaining = iter(orders)
        while epochs := list(itertools.islice(remaining, _EPOCHS_PER_CALL)):
            rows = np.zeros((_EPOCHS_PER_CALL, *places.shape), "int32")
            rows[: len(epochs)] = np.stack(epochs)[:, places]
            steps = np.asarray(len(epochs) * batches, "int32")
            state = self._run_steps(state, examples, shares, rows, steps, *sizes)
            state = tf.nest.map_structure(np.asarray, state)
        return state

    def predict(self, state: State, inputs: np.ndarray) -> np.ndarray:
        # Blocks of one size compile once, and give a row the same answer in any company.
        size = self._prediction_rows
        blocks = math.ceil(len(inputs) / size)
        padded = np.zeros((blocks * size, *np.shape(inputs)[1:]), "float32")
        padded[: len(inputs)] = inputs
        state = tf.nest.map_structure(tf.convert_to_tensor, state)
        outputs = [self._run_forward(state, block) for block in np.split(padded, blocks)]
        return np.concatenate(outputs, dtype=float)[: len(inputs)]

    def _split(self, weights: tf.Tensor) -> list[tf.Tensor]:
        parts = tf.split(weights, [math.prod(shape) for shape in self._shapes])
        return [tf.reshape(part, shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def _forward(self, state: State, inputs: tf.Tensor) -> tf.Tensor:
        weights = self._split(state.weights)
        return self._model.stateless_call(weights, state.non_trainable, inputs, training=False)[0]

    def _steps(
        self,
        state: State,
        examples: Examples,
        shares: tf.Tensor,
        rows: tf.Tensor,
        count: tf.Tensor,
        batches: tf.Tensor,
        rate: tf.Tensor,
    ) -> State:
        parts = shares.shape[1]

        def step(index: tf.Tensor, state: State) -> tuple[tf.Tensor, State]:
            def add_part(part: Any, total: tf.Tensor, others: list[tf.Tensor]) -> tuple:
                chosen = rows[index // batches, index % batches, part]
                batch = Examples._make(
                    None if each is None else tf.gather(each, chosen) for each in examples
                )
                share = shares[index % batches, part]
                gradient, others = self._gradient(state.weights, others, batch, share)
                return part + 1, total + gradient, others

            start = (0, tf.zeros_like(state.weights), state.non_trainable)
            _, gradient, others = (
                add_part(*start)
                if parts == 1
                else tf.while_loop(lambda part, *_: part < parts, add_part, start)
            )
            return index + 1, self._adam(state._replace(non_trainable=others), gradient, rate)

        return tf.while_loop(lambda index, _: index < count, step, (0, state))[1]

    def _gradient(
        self,
        weights: tf.Tensor,
        others: Sequence[tf.Tensor],
        batch: Examples,
        shares: tf.Tensor,
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        with tf.GradientTape() as tape:
            tape.watch(weights)
            outputs, updated, penalties = self._model.stateless_call(
                self._split(weights), others, batch.inputs, training=True, return_losses=True
            )
            losses = _cross_entropy(batch.targets, outputs, batch.priors) + sum(penalties)
            loss = tf.reduce_sum(losses * shares)
        return tape.gradient(loss, weights), [tf.convert_to_tensor(value) for value in updated]

    def _adam(self, state: State, gradient: tf.Tensor, rate: tf.Tensor) -> State:
        steps = state.steps + 1
        mean = state.mean + (gradient - state.mean) * (1 - _BETA_1)
        variance = state.variance + (tf.square(gradient) - state.variance) * (1 - _BETA_2)
        size = rate * tf.sqrt(1 - _BETA_2**steps) / (1 - _BETA_1**steps)
        weights = state.weights - size * mean / (tf.sqrt(variance) + _EPSILON)
        limits = [variable.constraint for variable in self._model.trainable_variables]
        if any(limits):
            parts = zip(limits, self._split(weights), strict=True)
            limited = [limit(part) if limit else part for limit, part in parts]
            weights = tf.concat([tf.reshape(part, [-1]) for part in limited], 0)
        return State(weights, mean, variance, steps, state.non_trainable)


def _cross_entropy(targets: tf.Tensor, outputs: tf.Tensor, priors: tf.Tensor | None) -> tf.Tensor:
    """Each row's loss, up to a constant, when the prediction is outputs * priors, normalised."""
    if targets.shape.rank == 1:
        losses = keras.losses.sparse_categorical_crossentropy(targets, outputs)
    else:
        losses = keras.losses.categorical_crossentropy(targets, outputs)
    if priors is None:
        return losses
    return losses + tf.math.log(tf.reduce_sum(outputs * tf.cast(priors, outputs.dtype), axis=1))


def _batch_layout(
    rows: int, room: int, batch_size: int | None, rows_at_once: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Places in an epoch's order, as (batch, part, row), and each one's share of its batch's loss.

    XLA needs equal shapes, so a short batch is filled up with repeats that have no share.
    The shapes are those of `room` rows, and any batch past the last is never used.
    """
    size = min(batch_size or room, room)
    parts = math.ceil(size / (rows_at_once or size))
    slots = np.arange(parts * math.ceil(size / parts))
    starts = np.minimum(np.arange(0, room, size), rows - 1)[:, None]
    lengths = np.minimum(size, rows - starts)
    shape = (len(starts), parts, -1)
    shares = ((slots < lengths) / lengths).astype("float32")
    return (starts + slots % lengths).reshape(shape), shares.reshape(shape)


_programs: dict[Hashable, Program] = {}


def shared_program(key: Hashable, build: Callable[[], Program]) -> Program:
    """The program for `key`, compiled again only if it has not been used lately."""
    program = _programs.pop(key, None) or build()
    _programs[key] = program
    for stale in list(_programs)[:-_PROGRAMS_KEPT]:
        _programs.pop(stale, None)
    return program
