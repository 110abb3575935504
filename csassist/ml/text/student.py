"""The student, which answers the texts that it is sure of and hands the rest on to the panel."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from csassist.ml.files import load_parts, save_parts
from csassist.ml.runtime import FastNetwork
from csassist.ml.text.beliefs import Beliefs
from csassist.ml.text.blend import Blend
from csassist.ml.text.encoder import Encoder

if TYPE_CHECKING:
    from torch.nn import Module

# The accuracy that the cascade may lose against the panel.
TOLERATED_LOSS = 0.002
# Only the panel can tell that a text is unfamiliar, so it sees the least usual ones, however clear they are:
# at least this share, and this many for each that it finds unfamiliar.
UNUSUAL_SHARE = 0.05
UNUSUAL_PER_UNFAMILIAR = 4


@dataclass(frozen=True)
class Gate:
    """A text is handed on unless the student's confidence and its best score are both over these."""

    confidence: float
    score: float

    @classmethod
    def fit(cls, scores: np.ndarray, student: np.ndarray, beliefs: Beliefs, targets: np.ndarray) -> Self:
        """From held-back rows: the student's scores and probabilities, and the panel's beliefs."""
        panel, unusual = beliefs.probabilities, UNUSUAL_PER_UNFAMILIAR * beliefs.unfamiliar.mean()
        score = float(np.quantile(scores.max(axis=1), np.clip(unusual, UNUSUAL_SHARE, 1)))
        usual = np.flatnonzero(scores.max(axis=1) > score)
        rows = usual[np.argsort(-student[usual].max(axis=1))]
        its, panels = student[rows].argmax(axis=1), panel[rows].argmax(axis=1)
        lost = np.cumsum((panels == targets[rows]).astype(int) - (its == targets[rows]))
        # That count is of a handful of rows, and can be lucky. What the panel expects to lose is steadier.
        expected = np.cumsum(panel[rows, panels] - panel[rows, its])
        too_many = rows[np.maximum(lost, expected) > TOLERATED_LOSS * len(targets)]
        return cls(float(student[too_many].max(initial=0.5)), score)

    def hands_on(self, scores: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities.max(axis=1) <= self.confidence) | (scores.max(axis=1) <= self.score)


@dataclass(frozen=True, eq=False)
class Student:
    network: FastNetwork
    blend: Blend
    gate: Gate

    def weigh(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the network's scores: probabilities, and which texts to hand on."""
        probabilities = self.blend.probabilities({"student": scores})
        return probabilities, self.gate.hands_on(scores, probabilities)

    def save(self, folder: Path) -> None:
        config = {"weights": self.blend.weights, "gate": asdict(self.gate)}
        save_parts(folder, config, {"head_starts": self.blend.head_starts})
        self.network.save(folder / "network")

    @classmethod
    def load(cls, folder: Path, encoder: Encoder) -> Self:
        config, arrays = load_parts(folder)
        blend = Blend(config["weights"], arrays["head_starts"])

        def build() -> "Module":
            from csassist.ml.text.networks import TextCnn

            return TextCnn(encoder.vocabulary_size, len(blend.head_starts))

        return cls(FastNetwork.load(folder / "network", build), blend, Gate(**config["gate"]))
