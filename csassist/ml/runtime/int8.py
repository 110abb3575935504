"""Large linear layers in int8, with a scale for each token and for each output.

ONNX Runtime's own quantiser has one scale for a whole batch, so that a text's answer depends on its neighbours.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from onnx import NodeProto
from onnx.helper import make_node

MICROSOFT = "com.microsoft"
# Smaller matrices, such as a classifier's last layer, take little of the time and suffer most from rounding.
LARGE_MATRIX = 100_000

SHARED = {
    "last_axis": np.array([-1]),
    "tiny": np.array(1e-12, np.float32),
    "step": np.array(1 / 127, np.float32),
    "zero": np.array(128, np.uint8),
}


def quantise_products(
    nodes: list[NodeProto], constants: dict[str, np.ndarray], ranges: Mapping[str, np.ndarray]
) -> Iterator[NodeProto]:
    """For layers applied to each token, which are exported as a Transpose and a MatMul. Adds to `constants`."""
    matrices = {
        node.output[0]: node.input[0]
        for node in nodes
        if node.op_type == "Transpose" and node.input[0] in constants and constants[node.input[0]].size > LARGE_MATRIX
    }
    replaced = {node.input[1] for node in nodes if node.op_type == "MatMul"} & matrices.keys()
    for node in nodes:
        if node.op_type == "MatMul" and node.input[1] in replaced:
            name = matrices[node.input[1]]
            yield from _product(node, constants[name], ranges.get(name), constants)
        elif node.output[0] not in replaced:
            yield node


def _product(
    node: NodeProto, matrix: np.ndarray, ranges: np.ndarray | None, constants: dict[str, np.ndarray]
) -> list[NodeProto]:
    steps: list[NodeProto] = []

    def constant(array: np.ndarray) -> str:
        constants[name := f"{node.output[0]}.int8.{len(constants)}"] = np.ascontiguousarray(array)
        return name

    def apply(operator: str, *inputs: str, domain: str = "") -> str:
        steps.append(make_node(operator, inputs, [f"{node.output[0]}.{len(steps)}"], domain=domain))
        return steps[-1].output[0]

    values = node.input[0]
    if ranges is not None:
        # A few of a transformer's channels are huge, which would leave the rest few levels. The weights take a share.
        balance = np.sqrt(ranges.clip(min=0.05) / np.linalg.norm(matrix, axis=0).clip(min=1e-3))
        matrix = matrix * balance
        values = apply("Mul", values, constant(1 / balance))

    scales = np.abs(matrix).max(axis=1).clip(min=1e-12) / 127
    rounded = constant(np.rint(matrix / scales[:, None]).astype(np.int8).T)
    lowest, highest = apply("ReduceMin", values, "last_axis"), apply("ReduceMax", values, "last_axis")
    peaks = apply("Max", apply("Neg", lowest), highest, "tiny")
    levels = apply("QuantizeLinear", apply("Div", values, peaks), "step", "zero")
    product = apply("MatMulIntegerToFloat", levels, rounded, "step", constant(scales), "zero", domain=MICROSOFT)
    return [*steps, make_node("Mul", [product, peaks], node.output)]
