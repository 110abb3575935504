"""An exported graph and its weights, put together for this machine's processor."""

from collections.abc import Iterator, Mapping

import numpy as np
import onnx
from onnx.helper import make_node, make_opsetid
from onnx.numpy_helper import from_array

MICROSOFT = "com.microsoft"
# Smaller matrices, such as a classifier's last layer, take little of the time and suffer most from rounding.
LARGE_MATRIX = 100_000


def assemble(exported: bytes, weights: Mapping[str, np.ndarray], *, int8: bool) -> tuple[bytes, dict[str, np.ndarray]]:
    """The model, and the embedding tables to feed it with: left outside, only the rows in use are ever in memory."""
    model = onnx.load_from_string(exported)
    graph = model.graph
    constants = dict(weights)
    nodes = list(graph.node)
    computed_with = {name for node in nodes for name in node.input[node.op_type == "Gather" :]}
    tables = {
        port.name: constants.pop(port.name) for port in graph.input if port.name in weights.keys() - computed_with
    }

    nodes = list(_widen_lookups(nodes, tables))
    if int8:
        nodes = list(_quantise_products(nodes, constants))
    used = {name for node in nodes for name in node.input}
    ports = [port for port in graph.input if port.name not in constants]
    for port in ports:
        if port.name in tables:
            port.type.tensor_type.elem_type = onnx.helper.np_dtype_to_tensor_dtype(tables[port.name].dtype)

    initializers = [from_array(array, name) for name, array in constants.items() if name in used]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, ports, graph.output, initializers))
    if all(opset.domain != MICROSOFT for opset in model.opset_import):
        model.opset_import.append(make_opsetid(MICROSOFT, 1))
    return model.SerializeToString(), tables


def _widen_lookups(nodes: list[onnx.NodeProto], tables: Mapping[str, np.ndarray]) -> Iterator[onnx.NodeProto]:
    for node in nodes:
        yield node
        if node.op_type == "Gather" and node.input[0] in tables and tables[node.input[0]].dtype == np.float16:
            wide, node.output[0] = node.output[0], f"{node.output[0]}.half"
            yield make_node("Cast", node.output, [wide], to=onnx.TensorProto.FLOAT)


def _quantise_products(nodes: list[onnx.NodeProto], constants: dict[str, np.ndarray]) -> Iterator[onnx.NodeProto]:
    """Linear layers that are applied to each token, which the exporter writes as a Transpose and a MatMul."""
    transposed = {
        node.output[0]: constants[node.input[0]]
        for node in nodes
        if node.op_type == "Transpose" and node.input[0] in constants and constants[node.input[0]].size > LARGE_MATRIX
    }
    replaced = {node.input[1] for node in nodes if node.op_type == "MatMul"} & transposed.keys()
    for node in nodes:
        if node.op_type == "MatMul" and (name := node.input[1]) in replaced:
            weight = transposed[name]
            scales = np.abs(weight).max(axis=1).clip(min=1e-12) / 127
            constants[f"{name}.int8"] = np.rint(weight / scales[:, None]).astype(np.int8).T
            constants[f"{name}.scales"] = scales
            inputs = [node.input[0], f"{name}.int8", f"{name}.scales"]
            yield make_node("DynamicQuantizeMatMul", inputs, node.output, domain=MICROSOFT)
        elif node.output[0] not in replaced:
            yield node
