"""A trained network that reads token ids, ready to serve on whatever this machine has."""

import copy
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from csassist.ml.device import gains_from_int8, has_gpu
from csassist.ml.files import save_parts
from csassist.ml.runtime.batches import Rows
from csassist.ml.runtime.cpu import CpuRunner, Graph
from csassist.ml.runtime.weights import map_weights

if TYPE_CHECKING:
    from torch.nn import Module

    from csassist.ml.runtime.gpu import GpuRunner


class FastNetwork:
    """For a module whose `forward(ids, mask)` gives one vector a row, whatever the padding.

    On a GPU it is recorded as a CUDA graph, so `forward` must not read a tensor's values in Python. A part that does
    says so with `recordable = False`.
    """

    def __init__(self, graphs: dict[str, Graph], weights: dict[str, np.ndarray], build: Callable[[], "Module"]) -> None:
        self.weights = weights
        self.graphs = graphs
        self._runner: CpuRunner | GpuRunner
        if has_gpu():
            from csassist.ml.runtime import gpu

            self._runner = gpu.GpuRunner(build(), weights)
        else:
            int8 = "int8" in graphs and gains_from_int8()
            self._runner = CpuRunner(graphs["int8" if int8 else "float"], weights, int8=int8)
        [(_, probe)] = self._runner.run(Rows([[0] * 8]))
        self.dimensions: int = probe.shape[1]

    @classmethod
    def compile(cls, module: "Module", *, quantise: bool) -> Self:
        """`module` is left as it is. `quantise` allows int8 in large linear layers, on processors that gain by it."""
        from csassist.ml.runtime.export import export

        return cls(*export(module, quantise=quantise), lambda: copy.deepcopy(module))

    @classmethod
    def load(cls, folder: Path, build: Callable[[], "Module"], *, base: Self | None = None) -> Self:
        """`build` makes the module without its weights. Only a GPU needs it. `base` is as it was for `save`."""
        constants = json.loads((folder / "config.json").read_text("utf-8"))["constants"]
        graphs = {kind: Graph((folder / f"{kind}.onnx").read_bytes(), names) for kind, names in constants.items()}
        return cls(graphs, (base.weights if base else {}) | map_weights(folder / "weights.safetensors"), build)

    def save(self, folder: Path, *, base: Self | None = None) -> None:
        """Into a folder of its own, without the weights that `base` has too. The files serve on any machine."""
        shared = base.weights if base else {}
        own = {name: array for name, array in self.weights.items() if not np.array_equal(array, shared.get(name, []))}
        save_parts(folder, {"constants": {kind: graph.constants for kind, graph in self.graphs.items()}}, own)
        for kind, graph in self.graphs.items():
            (folder / f"{kind}.onnx").write_bytes(graph.model)

    def __call__(self, tokens: Sequence[Sequence[int]]) -> np.ndarray:
        """One row of float32 for each list of ids, in order."""
        results = np.empty((len(tokens), self.dimensions), dtype=np.float32)
        for rows, result in self._runner.run(Rows(tokens)):
            results[rows] = result
        return results
