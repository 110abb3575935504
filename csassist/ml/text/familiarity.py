"""How near to a training text a new one must be for the panel to answer it."""

import numpy as np

# The share of ordinary texts given up in order to catch topics that training never saw.
UNFAMILIAR_SHARE = 0.065
# The cosine below which texts are unrelated.
UNRELATED = 0.15
# The more topics there are, the nearer to one of them a foreign text comes by chance: this near, with so many labels.
BY_CHANCE = {20: 0.35, 100: 0.62}


def min_similarity(similarities: np.ndarray, label_count: int) -> float:
    """From each held-back text's cosine to the nearest training text.

    Templated examples are all very near each other. Asking more than foreign texts reach would turn paraphrases away.
    """
    given_up = int(UNFAMILIAR_SHARE * len(similarities))
    ceiling = np.interp(label_count, list(BY_CHANCE), list(BY_CHANCE.values()))
    return float(np.clip(np.sort(similarities)[given_up - 1] if given_up else 0, UNRELATED, ceiling))
