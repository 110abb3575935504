"""When a text model abstains: it is unsure of the label, or has seen nothing like the text."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

CURVE_POINTS = 100
# The share of ordinary texts given up in order to catch topics that training never saw.
UNFAMILIAR_SHARE = 0.03
# Below the first cosine texts are unrelated. Above the second they are related, however uniform the examples were.
SIMILARITY_BOUNDS = (0.15, 0.6)


class CurvePoint(NamedTuple):
    """Answering at this confidence or above routed this share of held-back rows, with this precision."""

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
        return cls(_min_confidence(curve, precision, probabilities.shape[1]), min_similarity, curve)

    def abstains(self, probabilities: np.ndarray, similarities: np.ndarray) -> np.ndarray:
        return (probabilities.max(axis=1) < self.min_confidence) | (similarities < self.min_similarity)


def _min_similarity(similarities: np.ndarray) -> float:
    given_up = int(UNFAMILIAR_SHARE * len(similarities))
    return float(np.clip(np.sort(similarities)[given_up - 1] if given_up else 0, *SIMILARITY_BOUNDS))


def _curve(confidences: np.ndarray, right: np.ndarray, rows: int) -> list[CurvePoint]:
    """From the surest rows to all of them."""
    if not len(confidences):
        return []
    cuts = np.unique(np.quantile(confidences, np.linspace(0, 1, CURVE_POINTS), method="lower"))[::-1]
    routed = confidences >= cuts[:, None]
    return [
        CurvePoint(float(cut), float(mask.sum() / rows), float(right[mask].mean()))
        for cut, mask in zip(cuts, routed, strict=True)
    ]


def _min_confidence(curve: list[CurvePoint], precision: float, label_count: int) -> float:
    """The lowest confidence that gave `precision`, and no lower than halfway from chance to certainty."""
    floor = min((1 + 1 / label_count) / 2, precision)
    if not curve:
        return precision
    if curve[-1].precision >= precision:
        return floor
    return max(floor, min((point.confidence for point in curve if point.precision >= precision), default=1.0))
