"""A torch module as an ONNX graph. Its weights are inputs, so the graph is small and holds nothing learnt."""

import copy
import io
import threading
import warnings

import numpy as np
import torch

# Smaller tables are not worth rounding.
LARGE_TABLE = 1_000_000

# The exporter keeps its state in globals.
_exporting = threading.Lock()


def export(module: torch.nn.Module, *, quantise: bool) -> tuple[bytes, dict[str, np.ndarray]]:
    """The graph, and the weights by name. `quantise` halves the size of large embedding tables."""
    module = copy.deepcopy(module).to("cpu", torch.float32).eval()
    ids = torch.ones((2, 8), dtype=torch.int64)
    mask = torch.arange(8) < torch.tensor([[8], [6]])
    graph = io.BytesIO()
    with _exporting, torch.no_grad(), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            (ids, mask),
            graph,  # type: ignore[arg-type]
            input_names=["ids", "mask"],
            output_names=["output"],
            dynamic_axes={"ids": {0: "rows", 1: "tokens"}, "mask": {0: "rows", 1: "tokens"}, "output": {0: "rows"}},
            opset_version=20,
            dynamo=False,  # Tracing takes a second where the newer exporter takes many.
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
        )
    for part in module.modules():
        if quantise and isinstance(part, torch.nn.Embedding) and part.weight.numel() > LARGE_TABLE:
            part.half()
    return graph.getvalue(), {name: tensor.contiguous().numpy() for name, tensor in module.state_dict().items()}
