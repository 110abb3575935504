"""Which of the slower members earn a seat on the panel."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from csassist.ml.text.blend import Blend, Scores
from csassist.ml.text.corpus import Corpus
from csassist.ml.text.members import MEMBERS

# The usual weight of each, slowest first.
SLOWER = {"larger": 0.4, "tuned": 0.5, "lstm": 0.1}
# A member must take this share off the panel's log-loss to be worth running.
WORTHWHILE = 0.005


@dataclass(frozen=True, eq=False)
class Audition:
    """Every member's scores of the held-back rows. The quick members' differ by which encoder read the texts."""

    corpus: Corpus
    with_tuned: Scores
    with_frozen: Scores

    def scores(self, seated: Collection[str]) -> Scores:
        return self.with_tuned if "tuned" in seated else {**self.with_tuned, **self.with_frozen}

    def blend(self, seated: Collection[str]) -> Blend:
        usual = {name: kind.usual_weight for name, kind in MEMBERS.items()}
        usual |= {name: weight for name, weight in SLOWER.items() if name in seated}
        return Blend.fit(self.scores(seated), self.corpus.targets[self.corpus.held], usual, self.corpus.unseen)

    def earned(self) -> set[str]:
        seated = SLOWER.keys() & self.with_tuned.keys()
        for name in SLOWER:
            if name in seated and self._loss(seated) > (1 - WORTHWHILE) * self._loss(seated - {name}):
                seated.remove(name)
        return seated

    def _loss(self, seated: Collection[str]) -> float:
        probabilities = self.blend(seated).probabilities(self.scores(seated))
        of_truth = np.take_along_axis(probabilities, self.corpus.targets[self.corpus.held, None], axis=1)
        return float(-np.log(of_truth + 1e-9).mean())
