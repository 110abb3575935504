"""The paper's networks: a TextCNN that matches two texts, and the hybrid that adds what else is known."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, layer_norm

from csassist.ml.device import best_device
from csassist.ml.runtime.batches import Rows
from csassist.ml.text.fitting import WARM_UP, Report, has_bfloat16
from csassist.ml.text.networks import WIDTH, TextCnn
from csassist.ml.text.texts import Tokens

TEXT_WIDTH = 2 * WIDTH
MATCH_WIDTH = 64
FACT_WIDTH = 32
DROPOUT = 0.2
COSINE_SCALE = 8
RATE = 3e-3


class Pairs(NamedTuple):
    """Each of `texts` beside some of `others`. The arrays have a row a text, and a column for each of its pairs."""

    texts: Tokens
    others: Tokens
    places: np.ndarray  # In `others`.
    targets: np.ndarray


def distilled(matches: np.ndarray, panel: np.ndarray) -> np.ndarray:
    """Cross-entropy is linear in its target, so one loss on this mean is the paper's hard loss plus its soft loss."""
    return (matches + panel) / 2


class PairNetwork(nn.Module):
    """Reads each side once, so a description's vector serves every text."""

    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        self.reader = TextCnn(len(embeddings), label_count=0)
        self.reader.words.requires_grad_(False).weight.copy_(embeddings)
        self.matcher = nn.Sequential(
            nn.Linear(4 * TEXT_WIDTH, WIDTH),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(WIDTH, MATCH_WIDTH - 1),
            nn.ReLU(),
        )
        self.output = nn.Linear(MATCH_WIDTH, 1)
        # The last feature is the cosine. Without that start, it takes far more pairs to find that like matches like.
        self.output.weight.data[0, -1] = 1

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def read(self, tokens: Tokens) -> Tensor:
        return layer_norm(self.reader.read(*pad(tokens, self.device)).float(), [TEXT_WIDTH])

    def match(self, texts: Tensor, others: Tensor) -> Tensor:
        """The matching features of [text, width] with [text, pair, width]."""
        texts = texts[:, None].expand_as(others)
        products = texts * others
        learnt = self.matcher(torch.cat([texts, others, products, (texts - others) ** 2], dim=-1))
        return torch.cat([learnt, COSINE_SCALE * (products.mean(dim=-1, keepdim=True) - 0.5)], dim=-1)

    def features(self, pairs: Pairs) -> Tensor:
        return self.match(self.read(pairs.texts), self.read(pairs.others)[torch.as_tensor(pairs.places)])

    def logits(self, features: Tensor) -> Tensor:
        return self.output(features).squeeze(-1)

    def learn(self, draw: Callable[[], Pairs], steps: int, report: Report) -> None:
        def loss() -> Tensor:
            pairs = draw()
            return pair_loss(self.logits(self.features(pairs)), pairs.targets)

        descend(self.train().parameters(), loss, steps, RATE, report)
        self.eval()


class HybridNetwork(nn.Module):
    """What the facts add to a pair's logit. With none it adds nothing, and the texts decide alone."""

    def __init__(self, facts: int, scenarios: int) -> None:
        super().__init__()
        self.facts = nn.EmbeddingBag(facts + 1, FACT_WIDTH, mode="sum", padding_idx=0)
        self.scenarios = nn.Embedding(scenarios, FACT_WIDTH)
        # Small, so that a fact which training seldom touches stays harmless.
        self.facts.weight.data *= 0.02
        self.deep = nn.Sequential(
            nn.Linear(MATCH_WIDTH + 2 * FACT_WIDTH, MATCH_WIDTH), nn.ReLU(), nn.Linear(MATCH_WIDTH, 1)
        )

    def forward(self, match: Tensor, facts: Tensor, scenarios: Tensor) -> Tensor:
        """`facts` has a row of numbers for each text, padded with zeros."""
        known = self.facts(facts)[:, None]
        crossed = known * self.scenarios(scenarios)
        deep = self.deep(torch.cat([match, known.expand_as(crossed), crossed], dim=-1)).squeeze(-1)
        return (crossed.sum(dim=-1) + deep) * facts.any(dim=1, keepdim=True)


def pad(tokens: Tokens, device: torch.device) -> list[Tensor]:
    """Ids and their mask."""
    table, rows = Rows(tokens), np.arange(len(tokens))
    return [torch.from_numpy(array).to(device) for array in table.padded(rows, table.width(rows))]


def pair_loss(logits: Tensor, targets: np.ndarray) -> Tensor:
    return binary_cross_entropy_with_logits(logits.float(), torch.as_tensor(targets).float().to(logits.device))


def descend(parameters: Iterable[Tensor], loss: Callable[[], Tensor], steps: int, rate: float, report: Report) -> None:
    device, optimiser = best_device(), torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=WARM_UP)
    for step in range(steps):
        optimiser.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            value = loss()
        value.backward()
        optimiser.step()
        schedule.step()
        report(step / steps)
