"""Word and character n-grams, hashed: a model needs no vocabulary, and so stores none of a customer's words."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import HashingVectorizer

BUCKETS = 2**22

_COUNTING = {"n_features": BUCKETS, "alternate_sign": False, "norm": None, "dtype": np.float32}
_WORDS = HashingVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", **_COUNTING)
_CHARACTERS = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), **_COUNTING)


def count_ngrams(texts: Sequence[str]) -> csr_matrix:
    """One row a text: words in the first `BUCKETS` columns, then characters."""
    return hstack([_WORDS.transform(texts), _CHARACTERS.transform(texts)], format="csr")


def tfidf(counts: csr_matrix, known: np.ndarray, idf: np.ndarray) -> csr_matrix:
    """The sorted `known` columns, weighted. Words and characters each get unit length, so neither drowns the other."""
    places = np.searchsorted(known, counts.indices).clip(max=len(known) - 1)
    kept = known[places] == counts.indices
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))[kept]
    values = (1 + np.log(counts.data[kept])) * idf[places[kept]]
    halves = 2 * rows + counts.indices[kept] // BUCKETS
    values /= np.sqrt(np.bincount(halves, values**2))[halves]
    return csr_matrix((values, (rows, places[kept])), shape=(counts.shape[0], len(known)))
