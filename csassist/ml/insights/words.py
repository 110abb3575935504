"""The words that drove a prediction: those without which the model is less sure of it."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import logit

WORD = re.compile(r"\w+(?:['’-]\w+)*")
# Each word costs one more prediction, on a worker that new mail is waiting for.
WORDS_TRIED = 60
CHARACTERS_READ = 2000
SHOWN = 6
# As a share of the strongest word's effect.
LEAST_EFFECT = 0.2


def driving_words(text: str, probability: Callable[[Sequence[str]], np.ndarray]) -> list[str]:
    """The strongest first. `probability` gives that of the predicted label for each of some texts."""
    text = text[:CHARACTERS_READ]
    words = list(dict.fromkeys(word.lower() for word in WORD.findall(text)))[:WORDS_TRIED]
    # In log-odds, since leaving out one word hardly moves a probability that is close to 1.
    odds = logit(probability([text, *(_without(word, text) for word in words)]).astype(float).clip(1e-9, 1 - 1e-9))
    effects = odds[0] - odds[1:]
    least = LEAST_EFFECT * effects.max(initial=0)
    return [words[place] for place in np.argsort(-effects, kind="stable")[:SHOWN] if effects[place] > least]


def _without(word: str, text: str) -> str:
    return WORD.sub(lambda found: "" if found[0].lower() == word else found[0], text)
