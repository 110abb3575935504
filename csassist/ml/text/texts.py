"""Texts, with the forms of them that need no labels and so are worked out once for every member and fold."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from csassist.ml.text.encoder import Encoder
from csassist.ml.text.ngrams import count_ngrams

MAX_CHARACTERS = 2000


def clean(text: str) -> str:
    """The opening of a text on one line, with look-alike characters folded and lone surrogates dropped."""
    opening = text.lstrip()[: 10 * MAX_CHARACTERS].encode(errors="ignore").decode()
    return " ".join(unicodedata.normalize("NFKC", opening).split())[:MAX_CHARACTERS]


@dataclass(frozen=True)
class Texts:
    strings: Sequence[str]
    ngrams: csr_matrix
    vectors: np.ndarray

    @classmethod
    def read(cls, strings: Sequence[str], encoder: Encoder, report: Callable[[float], None] | None = None) -> Self:
        return cls(strings, count_ngrams(strings), encoder.encode(strings, report))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)([self.strings[row] for row in rows], self.ngrams[rows], self.vectors[rows])
