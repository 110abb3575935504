"""A text model in service: a panel, and in a cascade the student that spares it most of the work."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from csassist.ml.device import cores
from csassist.ml.files import load_parts, save_parts
from csassist.ml.ranking import Ranking, rank
from csassist.ml.runtime.threads import side_by_side
from csassist.ml.text.beliefs import Beliefs
from csassist.ml.text.doubt import Doubt
from csassist.ml.text.encoder import Encoder
from csassist.ml.text.panel import Panel
from csassist.ml.text.student import Student
from csassist.ml.text.texts import batches, clean, wordless

# Enough for the few that are handed on to fill the panel's batches.
TEXTS_AT_ONCE = 8192
# One part is cleaned and tokenised while the networks work on others.
PARTS_AT_ONCE = 3


@dataclass(frozen=True, eq=False)
class TextModel:
    labels: list[str]
    panel: Panel
    student: Student | None
    doubt: Doubt

    @property
    def encoder(self) -> Encoder:
        return self.panel.members.encoder

    def believe(self, texts: Sequence[str]) -> Beliefs:
        strings = [clean(text) for text in texts]
        probabilities, unfamiliar = np.empty((len(texts), len(self.labels))), wordless(strings)
        for batch in batches(len(texts), TEXTS_AT_ONCE):
            tokens = self.encoder.tokenise(strings[batch])
            places = np.arange(len(tokens))
            if self.student:
                probabilities[batch], handed_on = self.student.weigh(self.student.network(tokens))
                places = places[handed_on]
            if len(rows := batch.start + places):
                beliefs = self.panel.believe([strings[row] for row in rows], [tokens[place] for place in places])
                probabilities[rows] = beliefs.probabilities
                unfamiliar[rows] |= beliefs.unfamiliar
        return Beliefs(probabilities, unfamiliar)

    def decide(self, beliefs: Beliefs) -> list[Ranking]:
        return rank(beliefs.probabilities, self.labels, self.doubt.abstains(beliefs))

    def predict(self, texts: Sequence[str]) -> list[Ranking]:
        parts = [texts[batch] for batch in batches(len(texts), TEXTS_AT_ONCE)]
        believed = side_by_side(self.believe, parts, min(PARTS_AT_ONCE, cores()))
        return [ranking for beliefs in believed for ranking in self.decide(beliefs)]

    def with_precision(self, precision: float) -> Self:
        return replace(self, doubt=self.doubt.with_precision(precision))

    def save(self, folder: Path) -> None:
        config = {
            "labels": self.labels,
            "encoder": self.encoder.name,
            "doubt": asdict(self.doubt),
            "has_student": self.student is not None,
        }
        save_parts(folder, config, {"fingerprint": self.encoder.fingerprint})
        self.panel.save(folder / "panel")
        if self.student:
            self.student.save(folder / "student")


def load_text_model(folder: Path, *, encoder: str = "") -> TextModel:
    """`encoder` says where this host keeps the encoder that the model was trained with; another is ignored."""
    config, arrays = load_parts(folder)
    reader = Encoder.find(arrays["fingerprint"], name=config["encoder"], elsewhere=encoder)
    student = Student.load(folder / "student", reader) if config["has_student"] else None
    return TextModel(config["labels"], Panel.load(folder / "panel", reader), student, Doubt.from_json(config["doubt"]))
