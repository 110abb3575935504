"""A frozen sentence encoder: texts in, unit vectors out."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from csassist.errors import Refused
from csassist.ml.runtime import FastNetwork, pretrained
from csassist.ml.runtime.tokeniser import Tokeniser

if TYPE_CHECKING:
    from csassist.ml.runtime.transformer import SentenceNetwork

TEXTS_AT_ONCE = 2048

_PROBE = "Hello, I was charged twice for order 1234. Can you help?"

_loading = threading.Lock()


class Encoder:
    """The mean of a transformer's token vectors. Get one with `Encoder.shared`."""

    def __init__(self, name: str) -> None:
        self.name = name
        folder = pretrained.compiled(name)
        self._tokeniser = Tokeniser(folder / "tokenizer.json")
        self.network = FastNetwork.load(folder, self.trainable)
        self.dimensions = self.network.dimensions
        self.vocabulary_size = self._tokeniser.size
        self.fingerprint = self.encode([_PROBE])[0]

    @staticmethod
    def shared(name: str) -> "Encoder":
        """This process's one copy of the encoder with that hub name, or in that folder."""
        with _loading:
            return _cached(str(Path(name).resolve()) if Path(name).is_dir() else name)

    @staticmethod
    def find(fingerprint: np.ndarray, *, name: str, elsewhere: str = "") -> "Encoder":
        """The encoder that a model was trained with: any other would give it confident nonsense."""
        for place in filter(None, (elsewhere, name)):
            found = Encoder.shared(place)
            # The slack is for number formats, which differ between machines.
            if found.dimensions == len(fingerprint) and found.fingerprint @ fingerprint > 0.97:
                return found
        raise Refused(f"The text encoder {name} has changed since this model was trained. Train the model again.")

    def encode(self, texts: Sequence[str], report: Callable[[float], None] | None = None) -> np.ndarray:
        """One row a text. `report` hears what share of the work is done."""
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            rows = slice(start, start + TEXTS_AT_ONCE)
            vectors[rows] = self.embed(self.tokenise(texts[rows]))
            if report:
                report(min(1.0, rows.stop / len(texts)))
        return vectors

    def tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        """The ids of each text's opening, between the encoder's start and end tokens."""
        return self._tokeniser(texts)

    def embed(self, tokens: Sequence[Sequence[int]]) -> np.ndarray:
        """As `encode`, for texts that are tokenised already."""
        return self.network(tokens)

    def trainable(self) -> "SentenceNetwork":
        """A fresh torch copy in float32. It maps `(ids, mask)` to unit vectors, and `words` is its embedding."""
        return pretrained.read_network(self.name).train()

    def embedding_table(self) -> np.ndarray:
        """One row of float32 for each token id."""
        return self.trainable().words.weight.detach().numpy()


# Room for both text models' encoders, and for one that a new version brings.
_cached = lru_cache(maxsize=3)(Encoder)
