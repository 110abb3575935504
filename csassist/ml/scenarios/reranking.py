"""How the ranker's scores change a shortlist's probabilities."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from csassist.ml.scenarios.retrieval import Shortlists
from csassist.ml.text.blend import Blend, Scores

USUAL_WEIGHTS = {"retrieval": 1.0, "match": 0.2, "facts": 1.0}
# Small enough to mean never, and its logarithm is still a number.
_NEVER = 1e-12


def rerank(shortlists: Shortlists, scores: Scores, known: np.ndarray, weights: Mapping[str, float]) -> Shortlists:
    """The scenarios that the ranker has `known` examples of share out their probability anew. The rest keep theirs."""
    evidence = _evidence(shortlists, scores, known)
    logits = np.where(known, sum(weight * evidence[name] for name, weight in weights.items()), -1 / _NEVER)
    shared = (shortlists.probabilities * known).sum(axis=1, keepdims=True) * softmax(logits, axis=1)
    return replace(shortlists, probabilities=np.where(known, shared, shortlists.probabilities))


def fit_weights(held: Shortlists, scores: Scores, known: np.ndarray, places: np.ndarray) -> dict[str, float]:
    """From held-back rows, and the `places` of their answers. Empty if the ranker would only cost accuracy."""
    rows = np.flatnonzero((places >= 0) & known[np.arange(len(places)), places])
    evidence = {name: values[rows] for name, values in _evidence(held, scores, known).items()}

    for usual in (USUAL_WEIGHTS, USUAL_WEIGHTS | {"match": 0.0}):
        weights = Blend.fit(evidence, places[rows], usual, unseen=np.zeros(known.shape[1], dtype=bool)).weights
        if rerank(held, scores, known, weights).right(places).sum() >= held.right(places).sum():
            return weights
    return {}


def _evidence(shortlists: Shortlists, scores: Scores, known: np.ndarray) -> Scores:
    retrieval = np.log(shortlists.probabilities * known + _NEVER)
    return {"retrieval": retrieval} | {name: values * known for name, values in scores.items()}
