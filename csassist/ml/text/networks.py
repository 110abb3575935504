"""The text model's torch modules. Each maps token ids and a mask to one vector a text. A CPU serves without them."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear, normalize

from csassist.ml.runtime.transformer import SentenceNetwork
from csassist.ml.text.words import WORD_BUCKETS

WIDTH = 128
KERNELS = (1, 3, 5)
# What a cosine is multiplied by to make a logit.
SHARPNESS = 20


class TunedEncoder(nn.Module):
    """The text's unit vector, then a score for each label.

    Training holds the vector near the frozen encoder's, so one pass also serves the members that read that one.
    """

    def __init__(self, encoder: SentenceNetwork, label_count: int) -> None:
        super().__init__()
        self.body = encoder.body
        encoder.words.requires_grad_(False)
        self.widen = nn.Linear(encoder.dimensions, 2 * encoder.dimensions)
        self.classify = nn.Linear(2 * encoder.dimensions, label_count)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.body(ids, mask)
        scores = self.classify(_mean(gelu(self.widen(states)), mask))
        return torch.cat([normalize(_mean(states, mask)), scores], dim=1)


class WordLstm(nn.Module):
    """The mail paper's network: two layers of 128 cells on word embeddings."""

    def __init__(self, label_count: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(torch.zeros(WORD_BUCKETS, WIDTH), freeze=False, sparse=True)
        self.cells = nn.LSTM(WIDTH, WIDTH, num_layers=2, batch_first=True)
        self.dropout = nn.Dropout(0.2)
        self.classify = nn.Linear(2 * WIDTH, label_count)
        for weight in self.cells.parameters():
            if weight.dim() > 1:
                nn.init.orthogonal_(weight)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states, _ = self.cells(self.words(ids))
        return self.classify(self.dropout(_pool(states + 1, mask) - 1))


class TextCnn(nn.Module):
    """The student. A score is a cosine to the label, so the best one also says how usual the text is."""

    def __init__(self, vocabulary_size: int, label_count: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(torch.zeros(vocabulary_size, WIDTH), freeze=False, sparse=True)
        self.filters = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, size, padding=size // 2) for size in KERNELS)
        self.dropout = nn.Dropout(0.1)
        self.narrow = nn.Linear(2 * WIDTH * len(KERNELS), 2 * WIDTH)
        self.labels = nn.Parameter(torch.randn(label_count, 2 * WIDTH) / WIDTH)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return SHARPNESS * linear(normalize(self.read(ids, mask)), normalize(self.labels))

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        words = (self.words(ids) * mask[..., None]).transpose(1, 2)
        found = torch.cat([each(words) for each in self.filters], dim=1).relu().transpose(1, 2)
        return self.narrow(self.dropout(_pool(found, mask)))


def _mean(states: Tensor, mask: Tensor) -> Tensor:
    shares = (mask / mask.sum(dim=1, keepdim=True)).to(states.dtype)
    return (shares[:, None] @ states).squeeze(1)


def _pool(states: Tensor, mask: Tensor) -> Tensor:
    """The largest and the mean of states that are never negative."""
    return torch.cat([(states * mask[..., None]).max(dim=1).values, _mean(states, mask)], dim=1)
