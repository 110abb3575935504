"""What a classifier answers, and how good its answers are."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

TOP = 3


@dataclass(frozen=True, slots=True)
class Ranking:
    """The likeliest labels, best first. One that abstains still lists its guesses."""

    labels: tuple[str, ...]
    confidences: tuple[float, ...]
    abstained: bool

    def reciprocal_rank(self, truth: str) -> float:
        return 1 / (self.labels.index(truth) + 1) if truth in self.labels else 0.0


def rank(probabilities: np.ndarray, labels: Sequence[str], abstained: np.ndarray) -> list[Ranking]:
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :TOP]
    confidences = np.take_along_axis(probabilities, order, axis=1)
    return [
        Ranking(tuple(labels[place] for place in places), tuple(row), unsure)
        for places, row, unsure in zip(order.tolist(), confidences.tolist(), abstained.tolist(), strict=True)
    ]


def figures(rankings: Sequence[Ranking], truth: Sequence[str]) -> dict[str, float | None]:
    """A figure with nothing to measure it on is None, not zero."""
    ranks = [ranking.reciprocal_rank(answer) for ranking, answer in zip(rankings, truth, strict=True)]
    routed = [rank for rank, ranking in zip(ranks, rankings, strict=True) if not ranking.abstained]
    return {
        "rows": len(ranks),
        "accuracy": _mean([rank == 1 for rank in ranks]),
        "top3": _mean([rank > 0 for rank in ranks]),
        "map3": _mean(ranks),
        "routed": _mean([not ranking.abstained for ranking in rankings]),
        "routed_accuracy": _mean([rank == 1 for rank in routed]),
    }


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
