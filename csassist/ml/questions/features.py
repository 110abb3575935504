"""What the network sees of a call. It is built a batch at a time, so memory does not grow with calls times tokens."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from csassist.ml.questions.timeline import HOUR, NOBODY, Moments, Timeline
from csassist.ml.questions.traces import Traces
from csassist.ml.questions.vocabulary import ABSENT

# All that a prediction looks at: the customer's last events and last calls, and the centre's last events.
CUSTOMER_EVENTS = 100
CENTRE_EVENTS = 1000

SEQUENCE = 20
HALF_LIVES_HOURS = np.array([1, 24, 7 * 24, 60 * 24], np.float32)
# Each span of the centre's events has its own mix: the newest shows an outage, the oldest a drift.
CENTRE_SPANS = np.diff([0, 16, 64, 256, CENTRE_EVENTS])
AGE_EDGES_HOURS = np.geomspace(1 / 12, 90 * 24, 14)
AGES = len(AGE_EDGES_HOURS) + 1

WRAP_UPS_HIDDEN = 0.6
LONGEST_GAP_HOURS = 120 * 24
CALLERS_HIDDEN = 0.03


class Batch(NamedTuple):
    tokens: Tensor  # [call, position, field], newest first
    ages: Tensor  # [call, position]
    hour: Tensor  # [call]
    weekday: Tensor  # [call]
    counts: Tensor  # [call, half-life, token]: the customer's events, decayed
    traced: Tensor  # [call, half-life, token]: the same, weighted by how likely each is a call's trace
    asked: Tensor  # [call, half-life, question]: the customer's past questions, decayed
    centre: Tensor  # [call, span, token]: shares of the centre's events


@dataclass(frozen=True)
class History:
    """The events and wrapped-up calls that features are drawn from."""

    events: Timeline
    calls: Timeline
    traces: Traces

    def batch(self, asks: Moments, device: torch.device, gaps: np.random.Generator | None = None) -> Batch:
        """With `gaps`, some callers go unrecognised and many lack their latest wrap-ups, as happens at a real desk."""
        tokens, questions = self.traces.topics.shape
        if gaps:
            asks = Moments(np.where(gaps.random(len(asks)) < CALLERS_HIDDEN, NOBODY, asks.customers), asks.times)

        rows = self.events.last_of_customer(asks, CUSTOMER_EVENTS)
        journey, hours = self.events.values[rows], self.events.hours_before(asks, rows)
        counts, traced = _decayed(journey, hours, tokens, np.ones(1), self.traces.type_weights[journey[..., 0]])
        counts[..., ABSENT] = traced[..., ABSENT] = 0

        rows = self.calls.last_of_customer(asks, CUSTOMER_EVENTS)
        call_hours = self.calls.hours_before(asks, rows)
        if gaps:
            call_hours[call_hours < _gap_hours(gaps, len(asks))[:, None]] = np.inf
        (asked,) = _decayed(self.calls.values[rows, None], call_hours, questions, np.ones(1))

        arrays = (
            journey[:, :SEQUENCE].astype(np.int64),
            AGE_EDGES_HOURS.searchsorted(hours[:, :SEQUENCE]),
            asks.times // HOUR % 24,
            asks.times // (24 * HOUR) % 7,
            counts,
            traced,
            asked,
            self._centre_mix(asks),
        )
        return Batch(*(torch.from_numpy(array).to(device) for array in arrays))

    def _centre_mix(self, asks: Moments) -> np.ndarray:
        events = self.events.values.take(self.events.last_of_anyone(asks, CENTRE_EVENTS), axis=0)
        weights = np.where(events[..., 0] == ABSENT, 0, self.traces.type_weights[events[..., 0]] + 0.05)
        spans = len(CENTRE_SPANS)
        groups = np.arange(len(asks))[:, None] * spans + np.arange(spans).repeat(CENTRE_SPANS)
        size = len(self.traces.topics)
        mix = np.bincount(
            (groups[..., None] * size + events).ravel(), weights.repeat(events.shape[-1]), len(asks) * spans * size
        ).reshape(len(asks), spans, size)
        mix /= np.bincount(groups.ravel(), weights.ravel()).reshape(len(asks), spans, 1) + 1
        mix[..., ABSENT] = 0
        return mix.astype(np.float32)


def _gap_hours(random: np.random.Generator, count: int) -> np.ndarray:
    return (random.random(count) < WRAP_UPS_HIDDEN) * LONGEST_GAP_HOURS * random.random(count) ** 2


def _decayed(values: np.ndarray, hours: np.ndarray, size: int, *weightings: np.ndarray) -> list[np.ndarray]:
    call, position = np.nonzero(np.isfinite(hours))
    decay = np.exp2(-hours[call, position] / HALF_LIVES_HOURS[:, None])
    cells = (call[:, None] * size + values[call, position]).ravel()
    results = []
    for weighting in weightings:
        weights = decay * np.broadcast_to(weighting, hours.shape)[call, position]
        sums = [np.bincount(cells, row.repeat(values.shape[-1]), len(hours) * size) for row in weights]
        results.append(np.stack([s.reshape(len(hours), size) for s in sums], axis=1).astype(np.float32))
    return results
