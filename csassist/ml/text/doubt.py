"""When a text model abstains: it is unsure of the label, or has seen nothing like the text."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import Any, NamedTuple, Self

import numpy as np

from csassist.ml.text.beliefs import Beliefs

CURVE_POINTS = 100
# Fewer held-back rows than this cannot show that a model is never precise enough.
FEW_ROWS = 30
# In standard errors. A threshold that only just gave a precision on held-back rows misses it half the time on new ones.
SAFETY_MARGIN = 0.5


class CurvePoint(NamedTuple):
    """Answering above this confidence routed this share of held-back rows, with this precision."""

    confidence: float
    share: float
    precision: float


@dataclass(frozen=True)
class Doubt:
    """`precision` is the share of answers that should be right when the model does not abstain."""

    precision: float
    curve: list[CurvePoint]
    rows: int
    label_count: int

    @classmethod
    def fit(cls, held: Beliefs, targets: np.ndarray, precision: float) -> Self:
        right, familiar = held.probabilities.argmax(axis=1) == targets, ~held.unfamiliar
        curve = _curve(held.probabilities.max(axis=1)[familiar], right[familiar], len(targets))
        return cls(precision, curve, *held.probabilities.shape)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return replace(cls(**stored), curve=[CurvePoint(*point) for point in stored["curve"]])

    def with_precision(self, precision: float) -> Self:
        return replace(self, precision=precision)

    @cached_property
    def min_confidence(self) -> float:
        """The lowest confidence that safely gave the precision, and no lower than halfway from chance to certainty."""
        floor = min((1 + 1 / self.label_count) / 2, self.precision)
        if self.curve and self._is_safe(self.curve[-1]):
            return floor
        ceiling = self.precision if self.rows < FEW_ROWS else 1.0
        return max(floor, min([ceiling, *(point.confidence for point in self.curve if self._is_safe(point))]))

    def abstains(self, beliefs: Beliefs) -> np.ndarray:
        return (beliefs.probabilities.max(axis=1) <= self.min_confidence) | beliefs.unfamiliar

    def _is_safe(self, point: CurvePoint) -> bool:
        error = sqrt(point.precision * (1 - point.precision) / (point.share * self.rows))
        return point.precision - SAFETY_MARGIN * error >= self.precision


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
