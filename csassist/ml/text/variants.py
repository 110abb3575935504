"""Made-up texts for the panel to label. On its own examples the panel is sure, and so has little to teach."""

from collections.abc import Sequence

import numpy as np

SWAPPED_SHARE = 0.25


def make_variants(texts: Sequence[str], targets: np.ndarray, count: int) -> list[str]:
    """Half are texts with some words swapped. The rest end as another text does, of the same label or of any."""
    random = np.random.default_rng(0)
    split = [text.split() for text in texts]
    vocabulary = [word for words in split for word in words] or [""]
    by_label = {label: np.flatnonzero(targets == label) for label in np.unique(targets)}
    variants = []
    for number, row in enumerate(random.integers(len(texts), size=count)):
        words = list(split[row])
        if number % 2:
            mates = by_label[targets[row]]
            other = split[mates[random.integers(len(mates))] if number % 4 == 1 else random.integers(len(texts))]
            cut = random.uniform(0.25, 0.75)
            words = words[: round(cut * len(words))] + other[round(cut * len(other)) :]
        else:
            for place in np.flatnonzero(random.random(len(words)) < SWAPPED_SHARE):
                words[place] = vocabulary[random.integers(len(vocabulary))]
        variants.append(" ".join(words))
    return variants
