"""The one training loop. It is bounded by a count of tokens, so a result does not depend on the machine's load."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from csassist.ml.device import best_device
from csassist.ml.runtime.batches import Rows
from csassist.ml.text.texts import Tokens

WARM_UP = 0.1
# A GPU does this many times a CPU's tokens, and is still done sooner.
GPU_ALLOWANCE = 10
LEARNING_RATE = 2e-3

# From a batch's outputs and its row numbers.
Loss = Callable[[Tensor, np.ndarray], Tensor]
Report = Callable[[float], None]


@dataclass(frozen=True)
class Course:
    """It ends after `epochs` or `tokens`, whichever comes first. A module's `body` learns at `body_rate`."""

    epochs: float
    tokens: float
    batch_size: int
    hidden_share: float = 0.0
    body_rate: float = 0.0


def train(module: nn.Module, tokens: Tokens, rows: np.ndarray, loss: Loss, course: Course, report: Report) -> None:
    device, table, random = best_device(), Rows(tokens), np.random.default_rng(0)
    batches = _batches(table.lengths, rows, course, GPU_ALLOWANCE if device.type == "cuda" else 1, random)
    optimisers = _optimisers(module.to(device).train(), course)
    steps = len(batches)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / WARM_UP, steps - step) / steps)
        for each in optimisers
    ]
    dense = [weight for group in optimisers[0].param_groups for weight in group["params"]]
    for done, batch in enumerate(batches):
        report(done / steps)
        ids, mask = table.padded(batch, table.width(batch))
        mask[:, 1:] &= random.random(mask[:, 1:].shape) >= course.hidden_share
        # On texts this short, plain attention trains faster than the fused kinds.
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)), sdpa_kernel(SDPBackend.MATH):
            outputs = module(torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device))
        loss(outputs.float(), batch).backward()
        nn.utils.clip_grad_norm_(dense, 1.0, foreach=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    module.eval()


def _batches(
    lengths: np.ndarray, rows: np.ndarray, course: Course, allowance: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Of roughly like length, since padding is wasted work, and in random order."""
    epochs = min(course.epochs, allowance * course.tokens / lengths[rows].sum())
    per_epoch = -(-len(rows) // course.batch_size)
    batches = []
    for _ in range(int(np.ceil(epochs))):
        by_length = rows[np.argsort(lengths[rows] * random.uniform(0.9, 1.1, len(rows)))]
        epoch = np.array_split(by_length, per_epoch)
        batches += [epoch[place] for place in random.permutation(per_epoch)]
    return batches[: int(np.ceil(epochs * per_epoch))]


def _optimisers(module: nn.Module, course: Course) -> list[torch.optim.Optimizer]:
    """A sparse table has its own, which touches only the rows that a batch used."""
    weights = {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
    tables = [
        weights.pop(f"{name}.weight")
        for name, part in module.named_modules()
        if isinstance(part, nn.Embedding) and part.sparse
    ]
    body = [weights.pop(name) for name in list(weights) if name.startswith("body.")]
    groups: list[dict[str, Any]] = [{"params": list(weights.values())}, {"params": body, "lr": course.body_rate}]
    dense = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    return [dense, *(torch.optim.SparseAdam([table], 2 * LEARNING_RATE) for table in tables)]


def has_bfloat16(device: torch.device) -> bool:
    """Without the instructions it is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
