"""Groups of texts that are about the same thing, and the words that tell each apart."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

SMALLEST = 3
# The mean cosine between two groups above which they become one.
LIKENESS = 0.5
WORDS = 5


def similar_groups(vectors: np.ndarray) -> list[list[int]]:
    """Rows of unit vectors. The largest group comes first, and in each the most typical row."""
    if len(vectors) < SMALLEST:
        return []
    group_of = fcluster(linkage(vectors, "average", "cosine"), 1 - LIKENESS, "distance")
    groups = [np.flatnonzero(group_of == group) for group, size in Counter(group_of).most_common() if size >= SMALLEST]
    return [rows[np.argsort(-vectors[rows] @ vectors[rows].mean(axis=0))].tolist() for rows in groups]


def telling_words(groups: Sequence[Sequence[str]], others: Sequence[str]) -> list[list[str]]:
    """For each group, words that many of its texts have and few texts elsewhere do."""
    counts = [_texts_with_each_word(texts) for texts in groups]
    everywhere = sum(counts, _texts_with_each_word(others))
    total = len(others) + sum(map(len, groups))

    def best(count: Counter[str]) -> list[str]:
        weights = {word: n * log((1 + total) / everywhere[word]) for word, n in count.items() if n > 1}
        return sorted(weights, key=lambda word: (-weights[word], word))[:WORDS]

    return list(map(best, counts))


def _texts_with_each_word(texts: Sequence[str]) -> Counter[str]:
    words = (set(re.findall(r"\b[^\W\d_]{3,30}\b", text.lower())) - ENGLISH_STOP_WORDS for text in texts)
    return Counter(word for each in words for word in each)
