"""A network in ONNX Runtime."""

from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import onnxruntime

from csassist.ml.device import cores
from csassist.ml.runtime.batches import Rows
from csassist.ml.runtime.threads import side_by_side

# Few enough for a layer's results to stay in the processor's cache.
TOKENS_PER_BATCH = 384


class Graph(NamedTuple):
    """An ONNX model, and the names of the weights to hand it as it loads."""

    model: bytes
    constants: list[str]


class CpuRunner:
    """Each batch runs on one thread, and batches run side by side: no thread waits for another, and none spins."""

    def __init__(self, graph: Graph, weights: dict[str, np.ndarray], *, int8: bool) -> None:
        self._weights = weights
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every shape of batch.
        options.add_session_config_entry("optimization.enable_gelu_approximation", str(int(int8)))
        options.log_severity_level = 3
        self._session = open_session(graph, weights, options)
        self._inputs = [port.name for port in self._session.get_inputs()]

    def run(self, tokens: Rows) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each batch's row numbers, and its results."""

        def run_batch(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            ids, mask = tokens.padded(rows, tokens.width(rows))
            inputs = ChainMap({"ids": ids, "mask": mask}, self._weights)
            return rows, self._session.run(None, {name: inputs[name] for name in self._inputs})[0]

        return side_by_side(run_batch, list(tokens.buckets(TOKENS_PER_BATCH)), cores())


def open_session(
    graph: Graph, weights: dict[str, np.ndarray], options: onnxruntime.SessionOptions
) -> onnxruntime.InferenceSession:
    if values := [onnxruntime.OrtValue.ortvalue_from_numpy(weights[name]) for name in graph.constants]:
        options.add_external_initializers(graph.constants, values)
    return onnxruntime.InferenceSession(graph.model, options, ["CPUExecutionProvider"], enable_fallback=False)
