"""Texts to token ids."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from tokenizers import Tokenizer

# With fewer texts, few words repeat.
MANY_TEXTS = 16
SPLITTING_AT_SPACES = ("BertPreTokenizer", "WhitespaceSplit")


class Tokeniser:
    """Where no token spans a space, each different word is looked up once a call, which is several times faster."""

    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self.size: int = self._tokenizer.get_vocab_size()
        splitter = json.loads(self._tokenizer.pre_tokenizer.__getstate__() or "{}")
        first_split = splitter.get("pretokenizers", [splitter])[0].get("type")
        self._ends: list[int] = self._tokenizer.encode("").ids
        self._by_word = first_split in SPLITTING_AT_SPACES and len(self._ends) == 2
        self._room: int = (self._tokenizer.truncation or {})["max_length"] - len(self._ends)

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        if len(texts) < MANY_TEXTS or not self._by_word:
            return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        worded = [text.split(" ") for text in texts]
        words = list(set(chain.from_iterable(worded)))
        encodings = self._tokenizer.encode_batch_fast(words, add_special_tokens=False)
        ids = {word: encoding.ids for word, encoding in zip(words, encodings, strict=True)}
        start, end = self._ends
        return [[start, *[token for word in text for token in ids[word]][: self._room], end] for text in worded]
