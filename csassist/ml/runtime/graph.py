"""An exported graph and its weights, put together for this machine's processor."""

from collections.abc import Iterator, Mapping

import numpy as np
import onnx
from onnx.helper import make_node, make_opsetid
from onnx.numpy_helper import from_array

from csassist.ml.runtime.int8 import MICROSOFT, quantise_products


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
        nodes = list(quantise_products(nodes, constants))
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
