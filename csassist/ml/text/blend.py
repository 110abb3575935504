"""How members' scores become one set of calibrated probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

# By member: one row a text and one column a label.
Scores = Mapping[str, np.ndarray]

# What it costs, in log-likelihood, to double a weight or drop it: little, unless held-back rows are few.
PULL_TO_USUAL = 2.0
# The share of held-back probability that labels without examples may take from the rest.
UNSEEN_SHARE = 0.03
HEAD_STARTS = np.linspace(5, 0, 11)


@dataclass(frozen=True, eq=False)
class Blend:
    """A weight for each member, and a head start for each label."""

    weights: dict[str, float]
    head_starts: np.ndarray

    @classmethod
    def fit(cls, scores: Scores, targets: np.ndarray, usual: Mapping[str, float], unseen: np.ndarray) -> Self:
        """From held-back rows. `unseen` marks the labels that have only a description.

        Members underrate those labels, and no held-back row can show by how much. So they get the largest head
        start that costs the other labels little.
        """
        weights = _fit_weights(scores, targets, usual)
        for head_start in HEAD_STARTS:
            blend = cls(weights, head_start * unseen)
            if blend.probabilities(scores)[:, unseen].sum() <= UNSEEN_SHARE * len(targets):
                break
        return blend

    def probabilities(self, scores: Scores) -> np.ndarray:
        return softmax(self.head_starts + sum(weight * scores[name] for name, weight in self.weights.items()), axis=1)


def _fit_weights(scores: Scores, targets: np.ndarray, usual: Mapping[str, float]) -> dict[str, float]:
    """The weights that make held-back answers likeliest. Their scale is a temperature, so this also calibrates."""
    logits = np.stack([weight * scores[name].astype(np.float64) for name, weight in usual.items()])
    of_truth = logits[:, np.arange(len(targets)), targets].sum(axis=1)

    def loss_and_gradient(factors: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(np.tensordot(factors, logits, axes=1), axis=1)
        loss = -log_probabilities[np.arange(len(targets)), targets].sum()
        gradient = np.tensordot(logits, np.exp(log_probabilities), axes=2) - of_truth
        return loss + PULL_TO_USUAL * ((factors - 1) ** 2).sum(), gradient + 2 * PULL_TO_USUAL * (factors - 1)

    best = minimize(loss_and_gradient, np.ones(len(usual)), jac=True, bounds=[(0, None)] * len(usual))
    return {name: float(usual[name] * factor) for name, factor in zip(usual, best.x, strict=True)}
