"""What events say about earlier questions, learnt from the event that comes straight after each call.

A call about a lost card leaves a trace, such as a ticket or a blocked card. Reading traces tells what a customer, or
the whole centre, has been asking lately even when nobody wraps calls up.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import entropy

from csassist.ml.questions.timeline import HOUR, NO_ROW, Moments, Timeline
from csassist.ml.questions.vocabulary import ABSENT

WITHIN = 6 * HOUR
# A token starts with this many calls of the usual mix, so that a few coincidences say little.
DOUBT = 5
# Events that follow no call still count a little: a surge of failed payments comes before the calls about it.
LEAST_TYPE_WEIGHT = 0.05


@dataclass(frozen=True)
class Traces:
    prior: np.ndarray  # [question]: its share of calls
    topics: np.ndarray  # [token, question]: how strongly the token points at the question
    type_weights: np.ndarray  # [token]: about 1 for the event type that is most often a trace, and 0 for padding

    @classmethod
    def fit(cls, calls: Moments, answers: np.ndarray, events: Timeline, *, tokens: int, questions: int) -> Self:
        prior = (np.bincount(answers, minlength=questions) + 0.5) / (len(answers) + 0.5 * questions)
        # Events after the last call would show a fit the period it is judged on.
        end = calls.times.max()
        rows = events.next_of_customer(calls)
        traced = (rows != NO_ROW) & (events.times[rows] <= np.minimum(calls.times + WITHIN, end))
        traces = events.values[rows[traced]]

        together = np.zeros((tokens, questions))
        np.add.at(together, (traces, answers[traced, None]), 1)
        together[ABSENT] = 0
        shares = (together + DOUBT * prior) / (together.sum(axis=1, keepdims=True) + DOUBT)
        certainty = (1 - entropy(shares, axis=1) / entropy(prior)).clip(min=0)

        types = events.values[:-1, 0][events.times[:-1] <= end]
        rates = np.bincount(traces[:, 0], minlength=tokens) / (np.bincount(types, minlength=tokens) + DOUBT)
        type_weights = LEAST_TYPE_WEIGHT + rates / (rates.max() or 1)
        type_weights[ABSENT] = 0

        parts = prior, shares * certainty[:, None] ** 2, type_weights
        return cls(*(part.astype(np.float32) for part in parts))
