"""The quick text model: a panel of members, weighted and calibrated on held-back rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from csassist.errors import Refused
from csassist.ml.files import load_parts, save_parts
from csassist.ml.ranking import Ranking, rank
from csassist.ml.text.beliefs import Beliefs
from csassist.ml.text.blend import Blend, Scores
from csassist.ml.text.doubt import Doubt
from csassist.ml.text.encoder import Encoder
from csassist.ml.text.examples import TextExample, split
from csassist.ml.text.language import choose_encoder
from csassist.ml.text.members import MEMBERS, Member
from csassist.ml.text.texts import Texts, clean
from csassist.ml.training import Fold, Progress, Trained, silently

# Bounds the memory that scoring takes, however many texts there are.
TEXTS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class TextModel:
    labels: list[str]
    encoder: Encoder
    members: dict[str, Member]
    blend: Blend
    doubt: Doubt
    min_similarity: float

    @classmethod
    def fit(
        cls,
        examples: Sequence[TextExample],
        *,
        descriptions: Mapping[str, str],
        encoder: str = "",
        precision: float = 0.95,
        progress: Progress = silently,
    ) -> "TextLesson":
        """Learn every label that has an example or a description.

        `encoder` is a hub name or a folder, by default one that suits the language. `precision` is the share of
        answers that should be right when the model does not abstain.
        """
        labels = sorted({example.label for example in examples} | set(descriptions))
        _require_two_labels(labels, len(examples))
        # A description is one more example that is never held back, so every fold knows every label.
        strings = [clean(example.text) for example in examples]
        strings += [clean(descriptions.get(label, "")) or clean(label) for label in labels]
        number = {label: place for place, label in enumerate(labels)}
        targets = np.array([*(number[example.label] for example in examples), *range(len(labels))])
        described = np.arange(len(examples), len(strings))
        folds = [Fold(np.concatenate([fold.train, described]), fold.held) for fold in split(examples)]

        progress("Loading the encoder", 0.0)
        reader = Encoder.shared(encoder or choose_encoder(strings))
        texts = Texts.read(strings, reader, lambda done: progress("Reading the examples", 0.05 + 0.45 * done))

        held = np.array([row for fold in folds for row in fold.held], dtype=int)
        scores = _held_back_scores(
            texts, targets, folds, lambda done: progress("Testing on held-back examples", 0.5 + 0.3 * done)
        )
        usual = {name: kind.usual_weight for name, kind in MEMBERS.items()}
        blend = Blend.fit(scores, targets[held], usual, unseen=np.bincount(targets) == 1)
        similarities = _similarities(scores)
        min_similarity = float(np.clip(np.quantile(similarities, 0.03) if len(held) > 30 else 0, 0.15, 0.6))
        beliefs = _beliefs(blend, scores, min_similarity, [strings[row] for row in held])
        doubt = Doubt.fit(beliefs, targets[held], precision)

        progress("Learning from every example", 0.8)
        model = cls(labels, reader, _fit_members(texts, targets), blend, doubt, min_similarity)
        return TextLesson(model, held, model.decide(beliefs), model._settings(precision), beliefs)

    def believe(self, texts: Sequence[str]) -> Beliefs:
        probabilities, unfamiliar = np.empty((len(texts), len(self.labels))), np.empty(len(texts), dtype=bool)
        for batch in _batches(len(texts)):
            strings = [clean(text) for text in texts[batch]]
            scores = _score(self.members, Texts.read(strings, self.encoder))
            part = _beliefs(self.blend, scores, self.min_similarity, strings)
            probabilities[batch], unfamiliar[batch] = part.probabilities, part.unfamiliar
        return Beliefs(probabilities, unfamiliar)

    def decide(self, beliefs: Beliefs) -> list[Ranking]:
        return rank(beliefs.probabilities, self.labels, self.doubt.abstains(beliefs))

    def predict(self, texts: Sequence[str]) -> list[Ranking]:
        return self.decide(self.believe(texts))

    def with_precision(self, precision: float) -> Self:
        return replace(self, doubt=self.doubt.with_precision(precision))

    def save(self, folder: Path) -> None:
        config = {
            "labels": self.labels,
            "encoder": self.encoder.name,
            "weights": self.blend.weights,
            "doubt": asdict(self.doubt),
            "min_similarity": self.min_similarity,
        }
        arrays = {
            f"{name}.{field}": array for name, member in self.members.items() for field, array in vars(member).items()
        }
        arrays |= {"head_starts": self.blend.head_starts, "fingerprint": self.encoder.fingerprint}
        save_parts(folder, config, arrays)

    @classmethod
    def load(cls, folder: Path, *, encoder: str = "") -> Self:
        """`encoder` says where this host keeps the encoder that the model was trained with; another is ignored."""
        config, arrays = load_parts(folder)
        reader = Encoder.find(arrays["fingerprint"], name=config["encoder"], elsewhere=encoder)
        members = {name: MEMBERS[name](**_under(f"{name}.", arrays)) for name in config["weights"]}
        blend = Blend(config["weights"], arrays["head_starts"])
        return cls(config["labels"], reader, members, blend, Doubt.from_json(config["doubt"]), config["min_similarity"])

    def _settings(self, precision: float) -> dict[str, Any]:
        return {
            "encoder": self.encoder.name,
            "weights": {name: round(weight, 2) for name, weight in self.blend.weights.items()},
            "precision": precision,
            "min_confidence": round(self.doubt.min_confidence, 3),
            "min_similarity": round(self.min_similarity, 3),
        }


@dataclass(frozen=True)
class TextLesson(Trained[TextModel, Ranking]):
    """`beliefs` has a row for each of `held`."""

    beliefs: Beliefs


def learn_text(
    examples: Sequence[TextExample],
    *,
    descriptions: Mapping[str, str],
    encoder: str = "",
    precision: float = 0.95,
    progress: Progress = silently,
) -> Iterator[TextLesson]:
    yield TextModel.fit(examples, descriptions=descriptions, encoder=encoder, precision=precision, progress=progress)


load_text_model = TextModel.load


def _beliefs(blend: Blend, scores: Scores, min_similarity: float, strings: Sequence[str]) -> Beliefs:
    wordless = np.array([not any(map(str.isalnum, string)) for string in strings], dtype=bool)
    return Beliefs(blend.probabilities(scores), wordless | (_similarities(scores) < min_similarity))


def _require_two_labels(labels: Sequence[str], examples: int) -> None:
    if len(labels) < 2:
        found = f"All {examples} examples have the same label" if examples > 1 else "There is too little to learn from"
        raise Refused(f"{found}. Add examples or descriptions of at least two labels, then train again.")


def _fit_members(texts: Texts, targets: np.ndarray) -> dict[str, Member]:
    return {name: kind.fit(texts, targets) for name, kind in MEMBERS.items()}


def _score(members: Mapping[str, Member], texts: Texts) -> Scores:
    return {name: member.scores(texts) for name, member in members.items()}


def _held_back_scores(
    texts: Texts, targets: np.ndarray, folds: Sequence[Fold], report: Callable[[float], None]
) -> Scores:
    """Each fold's held-back rows in turn, scored by members that had not seen them."""
    parts: list[Scores] = [dict.fromkeys(MEMBERS, np.empty((0, targets.max() + 1)))]
    for done, fold in enumerate(folds):
        report(done / len(folds))
        members = _fit_members(texts.take(fold.train), targets[fold.train])
        parts += [_score(members, texts.take(fold.held[batch])) for batch in _batches(len(fold.held))]
    return {name: np.concatenate([part[name] for part in parts]) for name in MEMBERS}


def _batches(count: int) -> list[slice]:
    return [slice(start, start + TEXTS_AT_ONCE) for start in range(0, count, TEXTS_AT_ONCE)]


def _similarities(scores: Scores) -> np.ndarray:
    """Each text's cosine to the nearest training text."""
    return scores["nearest"].max(axis=1)


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
