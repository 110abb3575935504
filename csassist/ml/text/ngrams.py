"""Word and character n-grams, hashed: a model needs no vocabulary, and so stores none of a customer's words."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix

BITS = 22
BUCKETS = 2**BITS
LONGEST_NGRAM = 5

_WORD = re.compile(r"\w+")
# Odd, and with well mixed bits: the top bits of a product depend on every bit of the other factor.
_MIXER = np.uint64(0x9E3779B97F4A7C15)

# The text that each n-gram is in, and its hash.
Found = Iterator[tuple[np.ndarray, np.ndarray]]


def count_ngrams(texts: Sequence[str]) -> csr_matrix:
    """One row a clean text: words and pairs of them in the first `BUCKETS` columns, then characters."""
    lowered = [text.lower() for text in texts]
    cells = [
        (rows << BITS + 1) + first + (hashes >> np.uint64(64 - BITS)).astype(np.int64)
        for first, found in ((0, _word_ngrams(lowered)), (BUCKETS, _character_ngrams(lowered)))
        for rows, hashes in found
    ]
    filled, counts = np.unique(np.concatenate(cells), return_counts=True)
    row_starts = np.searchsorted(filled, np.arange(len(texts) + 1) << BITS + 1)
    return csr_matrix((counts.astype(np.float32), filled % (2 * BUCKETS), row_starts), (len(texts), 2 * BUCKETS))


def tfidf(counts: csr_matrix, known: np.ndarray, idf: np.ndarray) -> csr_matrix:
    """The sorted `known` columns, weighted. Words and characters each get unit length, so neither drowns the other."""
    places = np.searchsorted(known, counts.indices).clip(max=len(known) - 1)
    kept = known[places] == counts.indices
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))[kept]
    values = (1 + np.log(counts.data[kept])) * idf[places[kept]]
    halves = 2 * rows + counts.indices[kept] // BUCKETS
    values /= np.sqrt(np.bincount(halves, values**2))[halves]
    return csr_matrix((values, (rows, places[kept])), shape=(counts.shape[0], len(known)))


def _word_ngrams(texts: Sequence[str]) -> Found:
    words = [_WORD.findall(text) for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(row) for row in words])
    hashes = np.fromiter(map(crc32, map(str.encode, chain.from_iterable(words))), np.uint64) * _MIXER
    yield rows, hashes
    together = rows[:-1] == rows[1:]
    yield rows[1:][together], _extend(hashes[:-1], hashes[1:])[together]


def _character_ngrams(texts: Sequence[str]) -> Found:
    """From two characters up, each within one word and the spaces around it."""
    codes = np.frombuffer("".join(f" {text} " for text in texts).encode("utf-32-le"), np.uint32).astype(np.uint64)
    rows = np.repeat(np.arange(len(texts)), [len(text) + 2 for text in texts])
    hashes, unbroken = codes * _MIXER, np.ones(len(codes), dtype=bool)
    for last in range(1, LONGEST_NGRAM):
        hashes, unbroken = _extend(hashes[:-1], codes[last:]), unbroken[:-1] & (rows[:-last] == rows[last:])
        yield rows[last:][unbroken], hashes[unbroken]
        unbroken &= codes[last:] != ord(" ")


def _extend(hashes: np.ndarray, following: np.ndarray) -> np.ndarray:
    return ((hashes ^ hashes >> np.uint64(29)) + following) * _MIXER
