"""The scenario model that serves: a text classifier, retrieval over the whole catalogue, and perhaps a ranker."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from csassist.ml.files import load_parts, save_parts
from csassist.ml.ranking import Ranking, rank
from csassist.ml.scenarios.facts import Facts
from csassist.ml.scenarios.reranking import rerank
from csassist.ml.scenarios.retrieval import Retrieval, Shortlists
from csassist.ml.text import Encoder, TextModel, load_text_model
from csassist.ml.text.doubt import Doubt
from csassist.ml.text.texts import clean

if TYPE_CHECKING:
    from csassist.ml.scenarios.ranker import Ranker


@dataclass(frozen=True, eq=False)
class ScenarioModel:
    classifier: TextModel
    retrieval: Retrieval
    doubt: Doubt
    ranker: "Ranker | None" = None
    weights: dict[str, float] = field(default_factory=dict)

    @property
    def encoder(self) -> Encoder:
        return self.retrieval.encoder

    @property
    def reads_facts(self) -> bool:
        return bool(self.ranker and self.ranker.facts)

    def predict(self, texts: Sequence[str], facts: Sequence[Facts] | None = None) -> list[Ranking]:
        shortlists = self.retrieval.shortlists(texts, self.classifier.believe(texts))
        if self.ranker:
            tokens = self.encoder.tokenise([clean(text) for text in texts])
            numbers = self.ranker.numbers(shortlists.keys)
            scores = self.ranker.scores(tokens, facts or [Facts()] * len(texts), numbers)
            shortlists = rerank(shortlists, scores, numbers >= 0, self.weights)
        return self.decide(shortlists)

    def decide(self, shortlists: Shortlists) -> list[Ranking]:
        rows = zip(shortlists.probabilities, shortlists.keys, self.doubt.abstains(shortlists), strict=True)
        return [rank(probabilities[None], keys, abstains[None])[0] for probabilities, keys, abstains in rows]

    def with_precision(self, precision: float) -> Self:
        return replace(self, doubt=self.doubt.with_precision(precision))

    def save(self, folder: Path) -> None:
        save_parts(folder, {"doubt": asdict(self.doubt), "weights": self.weights}, {})
        self.classifier.save(folder / "classifier")
        self.retrieval.save(folder / "retrieval")
        if self.ranker:
            self.ranker.save(folder / "ranker")

    @classmethod
    def load(cls, folder: Path, *, encoder: str = "") -> Self:
        config, _ = load_parts(folder)
        classifier = load_text_model(folder / "classifier", encoder=encoder)
        model = cls(
            classifier, Retrieval.load(folder / "retrieval", classifier.encoder), Doubt.from_json(config["doubt"])
        )
        if not config["weights"]:
            return model
        from csassist.ml.scenarios.ranker import Ranker  # Without one, a worker is spared torch.

        return replace(model, ranker=Ranker.load(folder / "ranker"), weights=config["weights"])
