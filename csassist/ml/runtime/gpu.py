"""A network on a GPU, in half precision. Each shape of batch is recorded once as a CUDA graph, then replayed."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch

from csassist.ml.runtime.batches import Rows

TOKENS_PER_BATCH = 32768
PADDING = -1

# Only one graph can be recorded at a time, and a graph's buffers serve one batch at a time.
_using = threading.Lock()


class Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    ids: torch.Tensor
    output: torch.Tensor


class GpuRunner:
    def __init__(self, module: torch.nn.Module, weights: Mapping[str, np.ndarray]) -> None:
        module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        with _using:
            self._module = module.to("cuda", torch.float16).eval()
        self._recordings: dict[tuple[int, ...], Recording] = {}
        self._memory = torch.cuda.graph_pool_handle()

    def run(self, tokens: Rows) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each batch's row numbers, and its results. The next batch is padded while the GPU works on the last."""
        with _using, torch.inference_mode():
            results = [(rows, self._start(tokens, rows)) for rows in tokens.buckets(TOKENS_PER_BATCH)]
            torch.cuda.current_stream().synchronize()
        return [(rows, output.numpy()) for rows, output in results]

    def _start(self, tokens: Rows, rows: np.ndarray) -> torch.Tensor:
        ids, mask = tokens.padded(rows, _round_up(max(16, tokens.width(rows))))
        staged = torch.empty((_round_up(len(rows)), ids.shape[1]), dtype=torch.int64, pin_memory=True)
        staged.numpy()[: len(rows)] = np.where(mask, ids, PADDING)
        staged.numpy()[len(rows) :] = 0
        if staged.shape not in self._recordings:
            self._recordings[staged.shape] = self._record(staged.cuda())
        recording = self._recordings[staged.shape]
        recording.ids.copy_(staged, non_blocking=True)
        recording.graph.replay()
        return recording.output[: len(rows)].to("cpu", non_blocking=True)

    def _record(self, ids: torch.Tensor) -> Recording:
        def forward() -> torch.Tensor:
            return self._module(ids.clamp(min=0), ids != PADDING).float()

        graph = torch.cuda.CUDAGraph()
        forward()  # Libraries choose and load their kernels on first use, which cannot be recorded.
        with torch.cuda.graph(graph, self._memory, capture_error_mode="thread_local"):
            output = forward()
        return Recording(graph, ids, output)


def _round_up(size: int) -> int:
    """To 1, 2, 3, 4, 6, 8, 12 and so on, so that a few shapes serve every batch."""
    step = 1 << max(0, (size - 1).bit_length() - 2)
    return -(-size // step) * step
