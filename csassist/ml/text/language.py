"""Which encoder suits the language of some texts."""

import re
from collections.abc import Sequence

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A slower and better encoder, which can join the panel.
LARGER_ENCODERS = {ENGLISH_ENCODER: "sentence-transformers/all-mpnet-base-v2"}

# Common in English and rare in its neighbours, which share "in", "is", "i", "to", "for" and "was".
_ENGLISH_WORDS = frozenset(
    re.findall(r"\w+", "the and you your this that with have not what how can my it from please when would does why")
)
# Even terse English tickets have more of them than this.
_ENGLISH_SHARE = 0.05


def choose_encoder(texts: Sequence[str]) -> str:
    """The English encoder is faster and better on English, and of little use on anything else."""
    words = [word for text in texts for word in re.findall(r"[^\W\d_]+", text.lower())]
    english = sum(word in _ENGLISH_WORDS for word in words)
    return ENGLISH_ENCODER if english >= _ENGLISH_SHARE * len(words) else MULTILINGUAL_ENCODER
