"""When a text model abstains: it is unsure of the label, or has seen nothing like the text."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

CURVE_POINTS = 100
# Fewer held-back rows than this cannot show that a model is never precise enough.
FEW_ROWS = 30
# The share of ordinary texts given up in order to catch topics that training never saw.
UNFAMILIAR_SHARE = 0.03
# Below the first cosine texts are unrelated. Above the second they are related, however uniform the examples were.
SIMILARITY_BOUNDS = (0.15, 0.6)


class CurvePoint(NamedTuple):
    """Answering above this confidence routed this share of held-back rows, with this precision."""

    confidence: float
    share: float
    precision: float


@dataclass(frozen=True)
class Doubt:
    min_confidence: float
    min_similarity: float
    curve: list[CurvePoint]

    @classmethod
    def fit(cls, probabilities: np.ndarray, similarities: np.ndarray, targets: np.ndarray, precision: float) -> Self:
        """From held-back rows, and the cosine of each to its nearest training text."""
        min_similarity = _min_similarity(similarities)
        familiar = similarities >= min_similarity
        right = probabilities.argmax(axis=1) == targets
        curve = _curve(probabilities.max(axis=1)[familiar], right[familiar], len(targets))
        return cls(_min_confidence(curve, precision, *probabilities.shape), min_similarity, curve)

    def abstains(self, probabilities: np.ndarray, similarities: np.ndarray) -> np.ndarray:
        return (probabilities.max(axis=1) <= self.min_confidence) | (similarities < self.min_similarity)


def _min_similarity(similarities: np.ndarray) -> float:
    given_up = int(UNFAMILIAR_SHARE * len(similarities))
    return float(np.clip(np.sort(similarities)[given_up - 1] if given_up else 0, *SIMILARITY_BOUNDS))


def _curve(confidences: np.ndarray, right: np.ndarray, rows: int) -> list[CurvePoint]:
    """From the surest rows to all of them."""
    if not len(confidences):
        return []
    lowest_routed = np.unique(np.quantile(confidences, np.linspace(0, 1, CURVE_POINTS), method="lower"))[::-1]
    cuts = np.nextafter(lowest_routed, 0)
    routed = confidences > cuts[:, None]
    return [
        CurvePoint(float(cut), float(mask.sum() / rows), float(right[mask].mean()))
        for cut, mask in zip(cuts, routed, strict=True)
    ]


def _min_confidence(curve: list[CurvePoint], precision: float, rows: int, label_count: int) -> float:
    """The lowest confidence that gave `precision`, and no lower than halfway from chance to certainty."""
    floor = min((1 + 1 / label_count) / 2, precision)
    if curve and curve[-1].precision >= precision:
        return floor
    ceiling = precision if rows < FEW_ROWS else 1.0
    return max(floor, min([ceiling, *(point.confidence for point in curve if point.precision >= precision)]))
