"""Whether one share is clearly above another, however few cases either rests on."""

from math import sqrt
from typing import NamedTuple

# Drift is looked for many times a day, in every label, so chance must very seldom pass for it.
STANDARD_ERRORS = 3
LEAST_GAP = 0.1
FEWEST_CASES = 30


class Share(NamedTuple):
    value: float
    cases: int

    @property
    def bounds(self) -> tuple[float, float]:
        """Wilson's interval, which holds near 0 and 1 too."""
        pull = STANDARD_ERRORS**2 / self.cases
        middle, reach = self.value + pull / 2, sqrt(pull * self.value * (1 - self.value) + pull**2 / 4)
        return (middle - reach) / (1 + pull), (middle + reach) / (1 + pull)

    def clearly_above(self, other: "Share") -> bool:
        return (
            min(self.cases, other.cases) >= FEWEST_CASES
            and self.value - other.value >= LEAST_GAP
            and self.bounds[0] > other.bounds[1]
        )
