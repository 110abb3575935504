"""Which texts would teach a model the most. Likeness is in wording, so that it needs no model and no download."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

CHARACTERS_READ = 600

_PIECES = HashingVectorizer(analyzer="char_wb", ngram_range=(4, 4), alternate_sign=False, norm=None)


def most_useful(texts: Sequence[str], confidences: Sequence[float], labelled: Sequence[str], count: int) -> list[int]:
    """Places in `texts`. Each is the most uncertain and the least like all that is labelled or comes before it."""
    if not texts:
        return []
    pieces = _PIECES.transform(text[:CHARACTERS_READ] for text in [*texts, *labelled])
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(pieces)
    likeness = (vectors[: len(texts)] @ vectors.T).toarray()
    among, covered = likeness[:, : len(texts)], likeness[:, len(texts) :].max(axis=1, initial=0)
    # A text that has relatives teaches about them too, where an oddity teaches only about itself.
    typical = np.sqrt(among.mean(axis=1))
    worth = (1.05 - np.array(confidences)) * typical
    chosen: list[int] = []
    for _ in range(min(count, len(texts))):
        gains = worth * (1 - covered)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, among[chosen[-1]])
    return chosen
