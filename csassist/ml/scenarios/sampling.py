"""Which pairs the ranker practises on: each text beside its own scenario, hard wrong ones and random ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from csassist.ml.scenarios.examples import ScenarioExample
from csassist.ml.scenarios.retrieval import Shortlists

HARD_NEGATIVES = 4
RANDOM_NEGATIVES = 11
MOST_UP_SAMPLING = 100
# A click may be mere convenience. A search says that the suggestions were wrong, and what was right.
SEARCH_WEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class Practice:
    """A row an example. Scenarios are numbers."""

    candidates: np.ndarray  # The right scenario, then the hard negatives.
    shortlisted: np.ndarray  # The panel's likeliest scenarios; -1 for one that the ranker does not know.
    beliefs: np.ndarray  # Its probabilities for those.
    weights: np.ndarray

    @classmethod
    def of(cls, examples: Sequence[ScenarioExample], panel: Shortlists, keys: Sequence[str]) -> Self:
        number = {key: place for place, key in enumerate(keys)}
        candidates = []
        for example, listed, beliefs in zip(examples, panel.keys, panel.probabilities, strict=True):
            hardest_first = dict.fromkeys([*example.passed_over, *listed[np.argsort(-beliefs)], *keys[:2]])
            wrong = [number[key] for key in hardest_first if key in number and key != example.label]
            candidates.append([number[example.label], *np.resize(wrong, HARD_NEGATIVES)])
        truth = np.array(candidates)[:, 0]
        counts = np.bincount(truth)
        # Halfway to balanced: wholly so, a scenario's two examples would be learnt by heart.
        weights = np.minimum(np.sqrt(counts.max() / counts[truth]), MOST_UP_SAMPLING)
        weights *= [SEARCH_WEIGHT if example.searched else 1 for example in examples]
        shortlisted = np.array([[number.get(key, -1) for key in listed] for listed in panel.keys])
        return cls(np.array(candidates), shortlisted, panel.probabilities, weights)

    def draw(self, among: np.ndarray, size: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Some of those rows, and scenarios to pair with each."""
        weights = self.weights[among]
        rows = random.choice(among, size, p=weights / weights.sum())
        # Other rows' scenarios, whose descriptions have to be read anyway.
        others = random.choice(self.candidates[rows].ravel(), (size, RANDOM_NEGATIVES))
        return rows, np.hstack([self.candidates[rows], others])

    def matches(self, rows: np.ndarray, scenarios: np.ndarray) -> np.ndarray:
        return scenarios == self.candidates[rows, :1]

    def panel(self, rows: np.ndarray, scenarios: np.ndarray) -> np.ndarray:
        return ((scenarios[..., None] == self.shortlisted[rows, None]) * self.beliefs[rows, None]).sum(axis=-1)
