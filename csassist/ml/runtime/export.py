"""A torch module as ONNX graphs. They hold no weights, so they are small and tell nothing of what was learnt."""

import copy
import io
import threading
import warnings
from functools import partial

import numpy as np
import torch

from csassist.ml.runtime.cpu import Graph
from csassist.ml.runtime.graph import assemble

# Smaller tables are not worth rounding.
LARGE_TABLE = 1_000_000

# The exporter keeps its state in globals.
_exporting = threading.Lock()


def export(module: torch.nn.Module, *, quantise: bool) -> tuple[dict[str, Graph], dict[str, np.ndarray]]:
    """The graphs and the weights, by name. `quantise` adds an int8 graph, and halves large embedding tables."""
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
    ranges = _input_ranges(module) if quantise else {}
    for table in _tables(module):
        if quantise and table.weight.numel() > LARGE_TABLE:
            table.half()
    weights = {name: tensor.contiguous().numpy() for name, tensor in module.state_dict().items()}
    graphs = {"float": assemble(graph.getvalue(), weights)}
    if quantise:
        graphs["int8"] = assemble(graph.getvalue(), weights, ranges)
    return graphs, weights


@torch.no_grad()
def _input_ranges(module: torch.nn.Module) -> dict[str, np.ndarray]:
    """How large the inputs of linear layers get. Random tokens show it, and are nobody's words."""
    ranges = {}

    def note(name: str, layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        ranges[f"{name}.weight"] = inputs[0].abs().flatten(end_dim=-2).amax(dim=0).numpy()

    for name, part in module.named_modules():
        # Layers that narrow have the most inputs to rescale, and gain nothing by it.
        if isinstance(part, torch.nn.Linear) and part.in_features <= part.out_features:
            part.register_forward_pre_hook(partial(note, name))
    vocabulary = next((table.num_embeddings for table in _tables(module)), 1)
    ids = torch.randint(vocabulary, (16, 16), generator=torch.Generator().manual_seed(0))
    module(ids, ids >= 0)
    return ranges


def _tables(module: torch.nn.Module) -> list[torch.nn.Embedding]:
    return [part for part in module.modules() if isinstance(part, torch.nn.Embedding)]
