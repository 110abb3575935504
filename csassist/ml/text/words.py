"""The mail paper's preprocessing. Words are then hashed, so that a model stores none of them."""

import re
from collections.abc import Sequence
from zlib import crc32

MAX_WORDS = 100
WORD_BUCKETS = 2**16
NUMBER = "0"

_TAG = re.compile(r"</?[a-z][^<>]*>")
_NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*")
_WORD = re.compile(rf"{NUMBER}|[^\W\d_]+")


def words_of(text: str) -> list[str]:
    """In lower case, without tags or punctuation, and with one token for every number."""
    return _WORD.findall(_NUMBER.sub(NUMBER, _TAG.sub(" ", text.lower())))[:MAX_WORDS]


def word_id(word: str) -> int:
    return crc32(word.encode()) % WORD_BUCKETS


def word_ids(texts: Sequence[str]) -> list[list[int]]:
    """A text without words gets the empty word, since a network needs something to read."""
    return [[word_id(word) for word in words_of(text) or [""]] for text in texts]
