"""A trained text model, with what its held-back rows showed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from csassist.ml.ranking import Ranking
from csassist.ml.text.beliefs import Beliefs
from csassist.ml.text.blend import Scores
from csassist.ml.text.corpus import Corpus
from csassist.ml.text.doubt import Doubt
from csassist.ml.text.model import TextModel
from csassist.ml.text.panel import Panel
from csassist.ml.text.student import Student
from csassist.ml.text.texts import wordless
from csassist.ml.training import Trained


@dataclass(frozen=True)
class TextLesson(Trained[TextModel, Ranking]):
    """`beliefs` has a row for each of `held`."""

    beliefs: Beliefs

    @classmethod
    def of(cls, corpus: Corpus, panel: Panel, student: Student | None, scores: Scores, precision: float) -> Self:
        """`scores` are of the held-back rows, by every member that was tried and by the student."""
        held, beliefs = corpus.held, panel.weigh(scores)
        probabilities, unfamiliar = beliefs.probabilities, beliefs.unfamiliar
        answers, shares = {**scores, "panel": probabilities}, {}
        if student:
            own, handed_on = student.weigh(scores["student"])
            probabilities = answers["cascade"] = np.where(handed_on[:, None], probabilities, own)
            unfamiliar = unfamiliar & handed_on
            shares["handed_on"] = round(float(handed_on.mean()), 3)
        beliefs = Beliefs(probabilities, unfamiliar | wordless(corpus.strings_of(held)))
        model = TextModel(corpus.labels, panel, student, Doubt.fit(beliefs, corpus.targets[held], precision))
        right = {name: answer.argmax(axis=1) == corpus.targets[held] for name, answer in answers.items() if len(held)}
        settings = {
            "kind": "cascade" if student else "quick",
            "encoder": corpus.encoder.name,
            "weights": {name: round(weight, 2) for name, weight in panel.blend.weights.items()},
            "accuracy": {name: round(float(rows.mean()), 4) for name, rows in right.items()},
            **shares,
            "precision": precision,
            "min_confidence": round(model.doubt.min_confidence, 3),
            "min_similarity": round(panel.min_similarity, 3),
        }
        return cls(model, held, model.decide(beliefs), settings, beliefs)
