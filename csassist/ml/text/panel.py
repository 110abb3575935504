"""A panel: members that each score every label, and the blend that makes one answer of their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from csassist.ml.files import load_parts, save_parts
from csassist.ml.runtime import FastNetwork
from csassist.ml.text.beliefs import Beliefs
from csassist.ml.text.blend import Blend, Scores
from csassist.ml.text.encoder import Encoder
from csassist.ml.text.members import MEMBERS, Meaning, Member
from csassist.ml.text.texts import Texts, Tokens, batches
from csassist.ml.text.words import word_ids

if TYPE_CHECKING:
    from torch.nn import Module


@dataclass(frozen=True, eq=False)
class Larger:
    """Logistic regression on a larger frozen encoder, which knows more and is several times slower."""

    encoder: Encoder
    meaning: Meaning

    def scores(self, strings: Sequence[str]) -> np.ndarray:
        return self.meaning.of_vectors(self.encoder.encode(strings))

    def save(self, folder: Path) -> None:
        arrays = vars(self.meaning) | {"fingerprint": self.encoder.fingerprint}
        save_parts(folder, {"encoder": self.encoder.name}, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        config, arrays = load_parts(folder)
        return cls(Encoder.find(arrays.pop("fingerprint"), name=config["encoder"]), Meaning(**arrays))


@dataclass(frozen=True, eq=False)
class Members:
    """The `quick` ones, and those of the slower ones that have a seat."""

    encoder: Encoder
    quick: dict[str, Member]
    tuned: FastNetwork | None = None
    lstm: FastNetwork | None = None
    larger: Larger | None = None

    def scores(self, strings: Sequence[str], tokens: Tokens) -> Scores:
        return join([self._score(strings[batch], tokens[batch]) for batch in batches(len(strings))])

    def _score(self, strings: Sequence[str], tokens: Tokens) -> Scores:
        scores = {}
        if self.tuned:
            vectors, scores["tuned"] = np.hsplit(self.tuned(tokens), [self.encoder.dimensions])
        else:
            vectors = self.encoder.embed(tokens)
        if self.lstm:
            scores["lstm"] = self.lstm(word_ids(strings))
        if self.larger:
            scores["larger"] = self.larger.scores(strings)
        texts = Texts.of(strings, vectors)
        return {name: member.scores(texts) for name, member in self.quick.items()} | scores


@dataclass(frozen=True, eq=False)
class Panel:
    members: Members
    blend: Blend
    min_similarity: float

    def believe(self, strings: Sequence[str], tokens: Tokens) -> Beliefs:
        return self.weigh(self.members.scores(strings, tokens))

    def weigh(self, scores: Scores) -> Beliefs:
        return Beliefs(self.blend.probabilities(scores), similarities(scores) < self.min_similarity)

    def save(self, folder: Path) -> None:
        members = self.members
        config = {"weights": self.blend.weights, "min_similarity": self.min_similarity}
        save_parts(folder, config, {"head_starts": self.blend.head_starts})
        for name, member in members.quick.items():
            save_parts(folder / name, {}, vars(member))
        if members.tuned:
            members.tuned.save(folder / "tuned", base=members.encoder.network)
        if members.lstm:
            members.lstm.save(folder / "lstm")
        if members.larger:
            members.larger.save(folder / "larger")

    @classmethod
    def load(cls, folder: Path, encoder: Encoder) -> Self:
        config, arrays = load_parts(folder)
        blend = Blend(config["weights"], arrays["head_starts"])
        seated, label_count = blend.weights.keys(), len(blend.head_starts)

        def build_tuned() -> "Module":
            from csassist.ml.text.networks import TunedEncoder

            return TunedEncoder(encoder.trainable(), label_count)

        def build_lstm() -> "Module":
            from csassist.ml.text.networks import WordLstm

            return WordLstm(label_count)

        members = Members(
            encoder,
            {name: kind(**load_parts(folder / name)[1]) for name, kind in MEMBERS.items()},
            FastNetwork.load(folder / "tuned", build_tuned, base=encoder.network) if "tuned" in seated else None,
            FastNetwork.load(folder / "lstm", build_lstm) if "lstm" in seated else None,
            Larger.load(folder / "larger") if "larger" in seated else None,
        )
        return cls(members, blend, config["min_similarity"])


def join(parts: Sequence[Scores]) -> Scores:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def similarities(scores: Scores) -> np.ndarray:
    """Each text's cosine to the nearest training text."""
    return scores["nearest"].max(axis=1)
