"""Everything that a training learns from, in the forms that every stage of it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from csassist.errors import Refused
from csassist.ml.text.encoder import Encoder
from csassist.ml.text.examples import TextExample, split
from csassist.ml.text.language import choose_encoder
from csassist.ml.text.texts import Texts, Tokens, clean
from csassist.ml.training import Fold, Progress


@dataclass(frozen=True, eq=False)
class Corpus:
    """The examples, then each label's description. Those are never held back, so every fold knows every label."""

    labels: list[str]
    encoder: Encoder
    texts: Texts
    tokens: Tokens
    targets: np.ndarray
    folds: list[Fold]

    @classmethod
    def read(
        cls, examples: Sequence[TextExample], descriptions: Mapping[str, str], encoder: str, progress: Progress
    ) -> Self:
        labels = sorted({example.label for example in examples} | set(descriptions))
        _require_two_labels(labels, len(examples))
        strings = [clean(example.text) for example in examples]
        strings += [clean(descriptions.get(label, "")) or clean(label) for label in labels]
        number = {label: place for place, label in enumerate(labels)}
        targets = np.array([*(number[example.label] for example in examples), *range(len(labels))])
        described = np.arange(len(examples), len(strings))
        folds = [Fold(np.concatenate([fold.train, described]), fold.held) for fold in split(examples)]

        progress("Loading the encoder", 0.0)
        reader = Encoder.shared(encoder or choose_encoder(strings))
        vectors = reader.encode(strings, lambda done: progress("Reading the examples", done))
        return cls(labels, reader, Texts.of(strings, vectors), reader.tokenise(strings), targets, folds)

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.targets))

    @property
    def held(self) -> np.ndarray:
        return np.array([row for fold in self.folds for row in fold.held], dtype=int)

    @property
    def unseen(self) -> np.ndarray:
        """Which labels have only a description."""
        return np.bincount(self.targets) == 1

    def strings_of(self, rows: np.ndarray) -> list[str]:
        return [self.texts.strings[row] for row in rows]

    def tokens_of(self, rows: np.ndarray) -> Tokens:
        return [self.tokens[row] for row in rows]


def _require_two_labels(labels: Sequence[str], examples: int) -> None:
    if len(labels) < 2:
        found = f"All {examples} examples have the same label" if examples > 1 else "There is too little to learn from"
        raise Refused(f"{found}. Add examples or descriptions of at least two labels, then train again.")
