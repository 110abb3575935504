"""Rows of token ids, as padded batches of like length."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np


class Rows:
    """Kept end to end in one array, so that padding a batch takes no loop in Python."""

    def __init__(self, tokens: Sequence[Sequence[int]]) -> None:
        self.lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
        self._starts = self.lengths.cumsum() - self.lengths
        # The last id is the padding.
        self._ids = np.fromiter(chain(chain.from_iterable(tokens), [0]), np.int64, self.lengths.sum() + 1)

    def buckets(self, budget: int) -> Iterator[np.ndarray]:
        """Row numbers, longest first, in batches of about `budget` tokens."""
        rows = np.argsort(-self.lengths, kind="stable")
        while len(rows):
            size = max(1, budget // self.width(rows[:1]))
            yield rows[:size]
            rows = rows[size:]

    def width(self, rows: np.ndarray) -> int:
        return int(self.lengths[rows].max(initial=1))

    def padded(self, rows: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        """The ids, and the mask that is false on padding."""
        places = np.arange(width)
        mask = places < self.lengths[rows, None]
        return self._ids[np.where(mask, self._starts[rows, None] + places, -1)], mask
