"""How members' scores become one set of calibrated probabilities."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

# By member: one row a text and one column a label.
Scores = Mapping[str, np.ndarray]

# What it costs, in log-likelihood, to double a weight or drop it: little, unless held-back rows are few.
PULL_TO_USUAL = 2.0


def blend(scores: Scores, weights: Mapping[str, float]) -> np.ndarray:
    return softmax(sum(weight * scores[name].astype(np.float64) for name, weight in weights.items()), axis=1)


def fit_weights(scores: Scores, targets: np.ndarray, usual: Mapping[str, float]) -> dict[str, float]:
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
