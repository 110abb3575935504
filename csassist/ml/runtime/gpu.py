"""A network on a GPU, in half precision. Each shape of batch is recorded once as a CUDA graph, then replayed."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from csassist.ml.runtime.batches import Rows

TOKENS_PER_BATCH = 32768
PADDING = -1
# Not cuDNN's, which is compiled anew for each shape.
ATTENTION_KERNELS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

# Only one graph can be recorded at a time, and a graph's buffers serve one batch at a time.
_using = threading.Lock()


class Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    ids: torch.Tensor
    output: torch.Tensor


class GpuRunner:
    def __init__(self, module: torch.nn.Module, weights: Mapping[str, np.ndarray]) -> None:
        module.load_state_dict({name: torch.tensor(weights[name]) for name in module.state_dict()})
        with _using:
            self._module = module.to("cuda", torch.float16).eval()
        self._recordable = all(getattr(part, "recordable", True) for part in module.modules())
        self._recordings: dict[tuple[int, ...], Recording] = {}
        self._memory = torch.cuda.graph_pool_handle()
        self._recorder = torch.cuda.Stream()

    def run(self, tokens: Rows) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each batch's row numbers, and its results. The next batch is padded while the GPU works on the last."""
        with _using, torch.inference_mode():
            results = [
                (rows, self._start(_stage(tokens, rows))[: len(rows)].to("cpu", non_blocking=True))
                for rows in tokens.buckets(TOKENS_PER_BATCH)
            ]
            torch.cuda.current_stream().synchronize()
        return [(rows, output.numpy()) for rows, output in results]

    def _start(self, ids: torch.Tensor) -> torch.Tensor:
        if not self._recordable:
            return self._forward(ids.cuda(non_blocking=True))
        if ids.shape not in self._recordings:
            self._recordings[ids.shape] = self._record(ids.cuda())
        recording = self._recordings[ids.shape]
        recording.ids.copy_(ids, non_blocking=True)
        recording.graph.replay()
        return recording.output

    def _record(self, ids: torch.Tensor) -> Recording:
        graph = torch.cuda.CUDAGraph()
        # `torch.cuda.graph` would also empty the memory caches for each recording, which takes far longer.
        self._recorder.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._recorder), sdpa_kernel(ATTENTION_KERNELS):
            self._forward(ids)  # Libraries choose and load their kernels on first use, which cannot be recorded.
            graph.capture_begin(self._memory, capture_error_mode="thread_local")
            try:
                output = self._forward(ids)
            finally:
                graph.capture_end()
        self._recorder.synchronize()
        return Recording(graph, ids, output)

    def _forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self._module(ids.clamp(min=0), ids != PADDING).float()


def _stage(tokens: Rows, rows: np.ndarray) -> torch.Tensor:
    """The batch in a rounded shape, in pinned memory, from which it is copied without waiting."""
    ids, mask = tokens.padded(rows, _round_up(max(16, tokens.width(rows))))
    staged = torch.empty((_round_up(len(rows)), ids.shape[1]), dtype=torch.int64, pin_memory=True)
    staged.numpy()[: len(rows)] = np.where(mask, ids, PADDING)
    staged.numpy()[len(rows) :] = 0
    return staged


def _round_up(size: int) -> int:
    """To 1, 2, 3, 4, 6, 8, 12 and so on, so that a few shapes serve every batch."""
    step = 1 << max(0, (size - 1).bit_length() - 2)
    return -(-size // step) * step
