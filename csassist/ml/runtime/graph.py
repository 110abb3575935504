"""An exported graph, rewritten so that ONNX Runtime can be handed its weights."""

from collections.abc import Iterator, Mapping

import numpy as np
import onnx
from onnx.helper import make_graph, make_node, make_opsetid, np_dtype_to_tensor_dtype

from csassist.ml.runtime.cpu import Graph
from csassist.ml.runtime.int8 import MICROSOFT, quantise


def assemble(exported: bytes, weights: dict[str, np.ndarray], ranges: Mapping[str, np.ndarray] | None = None) -> Graph:
    """In float or, given the `ranges` of layers' inputs, in int8. The rounded matrices are added to `weights`."""
    model = onnx.load_from_string(exported)
    graph = model.graph
    # Embedding tables stay inputs, which are not copied: only the rows in use are ever read into memory.
    computed_with = {name for node in graph.node for name in node.input[node.op_type == "Gather" :]}
    ports = [port for port in graph.input if port.name not in weights.keys() & computed_with]
    halved = {port.name for port in ports if port.name in weights and weights[port.name].dtype == np.float16}
    for port in ports:
        if port.name in halved:
            port.type.tensor_type.elem_type = onnx.TensorProto.FLOAT16

    nodes = list(_widen_lookups(list(graph.node), halved))
    if ranges is not None:
        nodes = list(quantise(nodes, weights, ranges))
    used = {name for node in nodes for name in node.input} - {port.name for port in ports}
    constants = sorted(used & weights.keys())
    initializers = [_placeholder(name, weights[name]) for name in constants]

    graph.CopyFrom(make_graph(nodes, graph.name, ports, graph.output, initializers))
    if all(opset.domain != MICROSOFT for opset in model.opset_import):
        model.opset_import.append(make_opsetid(MICROSOFT, 1))
    return Graph(model.SerializeToString(), constants)


def _widen_lookups(nodes: list[onnx.NodeProto], halved: set[str]) -> Iterator[onnx.NodeProto]:
    for node in nodes:
        yield node
        if node.op_type == "Gather" and node.input[0] in halved:
            wide, node.output[0] = node.output[0], f"{node.output[0]}.half"
            yield make_node("Cast", node.output, [wide], to=onnx.TensorProto.FLOAT)


def _placeholder(name: str, array: np.ndarray) -> onnx.TensorProto:
    tensor = onnx.TensorProto(name=name, dims=array.shape, data_type=np_dtype_to_tensor_dtype(array.dtype))
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="weights.safetensors")
    return tensor
