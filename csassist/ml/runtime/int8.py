"""Large linear layers and convolutions in int8, with a scale for each token and for each output.

ONNX Runtime's own quantiser has one scale for a whole batch, so that a text's answer depends on its neighbours.
"""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from onnx import NodeProto
from onnx.helper import get_attribute_value, make_node
from onnx.numpy_helper import from_array

MICROSOFT = "com.microsoft"
# Smaller layers, such as a classifier's last, take little of the time and suffer most from rounding.
LARGE_MATRIX = 100_000
LARGE_FILTERS = 10_000
SWAP_LAST_AXES = [0, 2, 1]


class Steps:
    """The nodes that replace one. Their matrices go into `weights`."""

    def __init__(self, replaced: NodeProto, weights: dict[str, np.ndarray]) -> None:
        self._nodes: list[NodeProto] = []
        self._output = replaced.output[0]
        self._weights = weights

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(make_node(operator, inputs, [f"{self._output}.{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def weight(self, array: np.ndarray) -> str:
        self._weights[name := f"int8.{len(self._weights)}"] = np.ascontiguousarray(array)
        return name

    def integers(self, *values: int) -> str:
        return self.apply("Constant", value_ints=values)

    def finish(self) -> list[NodeProto]:
        self._nodes[-1].output[0] = self._output
        return self._nodes


def quantise(
    nodes: list[NodeProto], weights: dict[str, np.ndarray], ranges: Mapping[str, np.ndarray]
) -> Iterator[NodeProto]:
    """A linear layer that is applied to each token is exported as a Transpose and a MatMul."""
    matrices = {
        node.output[0]: node.input[0]
        for node in nodes
        if node.op_type == "Transpose" and np.size(weights.get(node.input[0], [])) > LARGE_MATRIX
    }
    replaced = {node.input[1] for node in nodes if node.op_type == "MatMul"} & matrices.keys()
    for node in nodes:
        steps = Steps(node, weights)
        if node.op_type == "MatMul" and node.input[1] in replaced:
            name = matrices[node.input[1]]
            _multiply(steps, node.input[0], weights[name], ranges.get(name))
            yield from steps.finish()
        elif node.op_type == "Conv" and np.size(weights.get(node.input[1], [])) > LARGE_FILTERS and _is_plain(node):
            _convolve(steps, node, weights[node.input[1]])
            yield from steps.finish()
        elif node.output[0] not in replaced:
            yield node


def _multiply(steps: Steps, values: str, matrix: np.ndarray, ranges: np.ndarray | None = None) -> str:
    apply = steps.apply
    if ranges is not None:
        # A few of a transformer's channels are huge, which would leave the rest few levels. The weights take a share.
        balance = np.sqrt(ranges.clip(min=0.05) / np.linalg.norm(matrix, axis=0).clip(min=1e-3))
        matrix = matrix * balance
        values = apply("Mul", values, steps.weight(1 / balance))

    scales = np.abs(matrix).max(axis=1).clip(min=1e-12) / 127
    rounded = steps.weight(np.rint(matrix / scales[:, None]).astype(np.int8).T)
    lowest, highest = (apply(extreme, values, steps.integers(-1)) for extreme in ("ReduceMin", "ReduceMax"))
    peaks = apply("Max", apply("Neg", lowest), highest, apply("Constant", value_float=1e-12))
    step, zero = apply("Constant", value_float=1 / 127), apply("Constant", value=from_array(np.array(128, np.uint8)))
    levels = apply("QuantizeLinear", apply("Div", values, peaks), step, zero)
    product = apply("MatMulIntegerToFloat", levels, rounded, step, steps.weight(scales), zero, domain=MICROSOFT)
    return apply("Mul", product, peaks)


def _convolve(steps: Steps, node: NodeProto, filters: np.ndarray) -> None:
    """As one product with every token's window, where ONNX Runtime would do a small one for each text."""
    apply, integers, size = steps.apply, steps.integers, filters.shape[2]
    before, after = _attributes(node)["pads"]
    tokens = apply("Pad", apply("Transpose", node.input[0], perm=SWAP_LAST_AXES), integers(0, before, 0, 0, after, 0))
    shifted = [
        apply("Slice", tokens, integers(start), integers(start + 1 - size or sys.maxsize), integers(1))
        for start in range(size)
    ]
    found = _multiply(steps, apply("Concat", *shifted, axis=2), filters.swapaxes(1, 2).reshape(len(filters), -1))
    for bias in node.input[2:]:
        found = apply("Add", found, bias)
    apply("Transpose", found, perm=SWAP_LAST_AXES)


def _is_plain(convolution: NodeProto) -> bool:
    attributes = _attributes(convolution)
    return "pads" in attributes and [attributes[name] for name in ("strides", "dilations", "group")] == [[1], [1], 1]


def _attributes(node: NodeProto) -> dict[str, Any]:
    return {attribute.name: get_attribute_value(attribute) for attribute in node.attribute}
