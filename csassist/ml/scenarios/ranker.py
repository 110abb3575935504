"""The fine stage: how well each shortlisted scenario matches what was said, and what else is known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from csassist.ml.device import best_device
from csassist.ml.files import load_parts, save_parts
from csassist.ml.scenarios.facts import Facts
from csassist.ml.scenarios.network import TEXT_WIDTH, HybridNetwork, PairNetwork, Pairs, descend, distilled, pair_loss
from csassist.ml.scenarios.sampling import Practice
from csassist.ml.text.fitting import Report
from csassist.ml.text.texts import Tokens, batches

BATCH = 32
EPOCHS = 4
STEP_BOUNDS = (20, 1500)
DESCRIPTION_TOKENS = 32
TEXTS_AT_ONCE = 128
MAX_FACTS = 5000
FEWEST_SIGHTINGS = 3
# Live contacts often lack a customer or an agent.
FACT_DROPOUT = 0.15


class Ranker(nn.Module):
    """It knows the scenarios that had examples, and keeps the vectors of their descriptions."""

    descriptions: Tensor

    def __init__(self, keys: list[str], facts: list[int], embeddings: Tensor) -> None:
        super().__init__()
        self.keys, self.facts = keys, facts
        self.pair = PairNetwork(embeddings)
        self.hybrid = HybridNetwork(len(facts), len(keys))
        self.register_buffer("descriptions", torch.zeros(len(keys), TEXT_WIDTH))
        self.to(best_device())

    def numbers(self, keys: np.ndarray) -> np.ndarray:
        """-1 for a scenario that it does not know."""
        return np.array([self._key_numbers.get(key, -1) for key in keys.flat], dtype=np.int64).reshape(keys.shape)

    @torch.inference_mode()
    def scores(self, texts: Tokens, facts: Sequence[Facts], scenarios: np.ndarray) -> dict[str, np.ndarray]:
        """For each text and each of its numbered scenarios, the logit of the `match` and what the `facts` add."""
        scores = {name: np.zeros(scenarios.shape) for name in ("match", "facts")}
        for rows in batches(len(texts), TEXTS_AT_ONCE):
            numbers = self._tensor(scenarios[rows].clip(min=0))
            match = self.pair.match(self.pair.read(texts[rows]), self.descriptions[numbers])
            scores["match"][rows] = self.pair.logits(match).cpu().numpy()
            scores["facts"][rows] = self.hybrid(match, self._tensor(self._number(facts[rows])), numbers).cpu().numpy()
        return scores

    def learn(self, syllabus: "Syllabus", among: np.ndarray, report: Report) -> None:
        """From those rows: the student under the panel, then the hybrid with the student frozen, then both."""
        random, practice = np.random.default_rng(0), syllabus.practice
        steps = int(np.clip(EPOCHS * len(among) / BATCH, *STEP_BOUNDS))
        descriptions = [syllabus.descriptions[key][:DESCRIPTION_TOKENS] for key in self.keys]

        def pairs_of(rows: np.ndarray, scenarios: np.ndarray, targets: np.ndarray) -> Pairs:
            read, places = np.unique(scenarios, return_inverse=True)
            texts = [syllabus.texts[row] for row in rows]
            return Pairs(texts, [descriptions[number] for number in read], places.reshape(scenarios.shape), targets)

        def draw() -> Pairs:
            drawn = practice.draw(among, BATCH, random)
            return pairs_of(*drawn, distilled(practice.matches(*drawn), practice.panel(*drawn)))

        def hybrid_loss() -> Tensor:
            rows, scenarios = practice.draw(among, BATCH, random)
            pairs = pairs_of(rows, scenarios, practice.matches(rows, scenarios))
            facts = self._number([syllabus.facts[row] for row in rows])
            facts *= random.random(facts.shape) > FACT_DROPOUT
            with torch.set_grad_enabled(self.pair.training):
                match = self.pair.features(pairs)
                logits = self.pair.logits(match)
            return pair_loss(logits + self.hybrid(match, self._tensor(facts), self._tensor(scenarios)), pairs.targets)

        self.pair.learn(draw, steps, lambda done: report(0.6 * done))
        if self.facts:
            descend(self.hybrid.parameters(), hybrid_loss, steps, 1e-2, lambda done: report(0.6 + 0.25 * done))
            descend(self.train().parameters(), hybrid_loss, steps // 4, 3e-4, lambda done: report(0.85 + 0.15 * done))
        self.eval()
        with torch.no_grad():
            for rows in batches(len(descriptions), TEXTS_AT_ONCE):
                self.descriptions[rows] = self.pair.read(descriptions[rows])

    def save(self, folder: Path) -> None:
        weights = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        save_parts(folder, {"keys": self.keys, "facts": self.facts}, weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        config, weights = load_parts(folder)
        ranker = cls(config["keys"], config["facts"], torch.from_numpy(weights["pair.reader.words.weight"]))
        ranker.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
        return ranker.eval()

    @cached_property
    def _key_numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.keys)}

    @cached_property
    def _fact_numbers(self) -> dict[int, int]:
        return {fact: number for number, fact in enumerate(self.facts, 1)}

    def _number(self, facts: Sequence[Facts]) -> np.ndarray:
        numbers = np.zeros((len(facts), max(1, *map(len, facts))), dtype=np.int64)
        for row, some in zip(numbers, facts, strict=True):
            row[: len(some)] = [self._fact_numbers.get(fact, 0) for fact in sorted(some)]
        return numbers

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.pair.device)


@dataclass(frozen=True, eq=False)
class Syllabus:
    """All that a ranker is taught from. `texts`, `facts` and `contacts` have a row an example."""

    keys: list[str]
    descriptions: Mapping[str, Sequence[int]]
    embeddings: Tensor
    texts: Tokens
    facts: Sequence[Facts]
    contacts: np.ndarray  # The same number for the examples of one conversation.
    practice: Practice

    def teach(self, rows: np.ndarray, report: Report) -> Ranker:
        of_contacts = {self.contacts[row]: self.facts[row] for row in rows}
        sightings = Counter(fact for facts in of_contacts.values() for fact in facts)
        facts = sorted(fact for fact, count in sightings.most_common(MAX_FACTS) if count >= FEWEST_SIGHTINGS)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            ranker = Ranker(self.keys, facts, self.embeddings)
            ranker.learn(self, rows, report)
        return ranker
