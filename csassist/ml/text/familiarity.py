"""How near to a training text a new one must be for the panel to answer it."""

import numpy as np

from csassist.ml.text.corpus import Corpus
from csassist.ml.text.texts import batches

# The share of ordinary texts given up in order to catch topics that training never saw.
UNFAMILIAR_SHARE = 0.06
# Below the first cosine texts are unrelated. Above the second they are related, however uniform the examples were.
SIMILARITY_BOUNDS = (0.15, 0.65)
NEAR_COPY = 0.8
# This share of texts may count as unfamiliar once their near copies are taken away.
REWORDED_SHARE = 0.15


def min_similarity(corpus: Corpus, similarities: np.ndarray) -> float:
    """From each held-back text's cosine to the nearest training text.

    Where examples come from templates, every one has a near copy, and that alone would make any paraphrase unfamiliar.
    """
    limit = min(_lowest(similarities, UNFAMILIAR_SHARE), _lowest(_reworded_similarities(corpus), REWORDED_SHARE))
    return float(np.clip(limit, *SIMILARITY_BOUNDS))


def _lowest(values: np.ndarray, share: float) -> float:
    given_up = int(share * len(values))
    return float(np.sort(values)[given_up - 1]) if given_up else 0.0


def _reworded_similarities(corpus: Corpus) -> np.ndarray:
    """Each held-back text's cosine to the nearest training text of its label that is not a near copy."""
    vectors, targets, found = corpus.texts.vectors, corpus.targets, [np.empty(0)]
    for fold in corpus.folds:
        known = vectors[fold.train]
        for rows in (fold.held[batch] for batch in batches(len(fold.held))):
            cosines = vectors[rows] @ known.T
            reworded = (targets[rows, None] == targets[fold.train]) & (cosines < NEAR_COPY)
            found.append(cosines.max(axis=1, where=reworded, initial=0))
    return np.concatenate(found)
