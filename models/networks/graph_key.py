"""Tells whether two Keras models compute the same thing, so that they can share a compilation.

Settings cannot tell: a function that builds a model may read a closure or a global variable.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import keras
import tensorflow as tf


def graph_key(model: keras.Model, input_shape: tuple[int, ...]) -> Hashable:
    """A value that is equal for models with the same operations, whatever their weights."""

    def everything(weights: list[tf.Tensor], others: list[tf.Tensor], inputs: tf.Tensor) -> Any:
        pairs = zip(model.trainable_variables, weights, strict=True)
        return (
            model.stateless_call(weights, others, inputs, training=True, return_losses=True),
            model.stateless_call(weights, others, inputs, training=False),
            [variable.constraint(value) for variable, value in pairs if variable.constraint],
        )

    traced = tf.function(everything, autograph=False).get_concrete_function(
        [tf.TensorSpec(each.shape, each.dtype) for each in model.trainable_variables],
        [tf.TensorSpec(each.shape, each.dtype) for each in model.non_trainable_variables],
        tf.TensorSpec((2, *input_shape)),
    )
    graph = traced.graph.as_graph_def()
    functions = {function.signature.name: function for function in graph.library.function}
    captured = tuple(
        each.ref() if each.dtype == tf.resource else each.numpy().tobytes()
        for each in traced.captured_inputs
    )
    outputs = [output.name for output in traced.outputs]
    return _without_names(graph.node, [], outputs, functions), captured


def _without_names(
    nodes: Sequence[Any], inputs: list[str], outputs: list[str], functions: Mapping[str, Any]
) -> Hashable:
    """The graph with positions for names, because Keras numbers each new layer's name."""
    positions = {name: at for at, name in enumerate([*inputs, *(node.name for node in nodes)])}

    def source(reference: str) -> tuple[int, str]:
        name, _, output = reference.removeprefix("^").partition(":")
        return positions[name], output

    def attribute(value: Any) -> Hashable:
        if not value.HasField("func"):
            return value.SerializeToString(deterministic=True)
        function = functions[value.func.name]
        return _without_names(
            function.node_def,
            [argument.name for argument in function.signature.input_arg],
            [function.ret[argument.name] for argument in function.signature.output_arg],
            functions,
        )

    def operation(node: Any) -> Hashable:
        names = sorted(name for name in node.attr if not name.startswith("_"))
        attributes = tuple((name, attribute(node.attr[name])) for name in names)
        return node.op, tuple(map(source, node.input)), attributes

    return tuple(map(operation, nodes)), tuple(map(source, outputs))
