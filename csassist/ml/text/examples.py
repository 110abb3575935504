"""What a text model learns from, and which examples are held back together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from csassist.ml.text.texts import clean
from csassist.ml.training import Fold, make_folds

# The first turn is often only a greeting. The problem comes next, and later turns are mostly details and thanks.
TURNS_LEARNT = (2, 3, 6)
TURNS_VALIDATED = 3


@dataclass(frozen=True)
class TextExample:
    """A text and a person's label for it. One that is not `validated` is learnt from, and never judged on."""

    text: str
    label: str
    group: str = ""
    time: float | None = None
    validated: bool = True


def conversation_examples(
    turns: Sequence[tuple[str, str]], label: str, group: str, time: float | None = None
) -> list[TextExample]:
    """What the customer had said at several points, since the desk asks again after each of their turns.

    Only one is validated, so that a conversation counts once in a model's figures.
    """
    said = [text for speaker, text in turns if speaker == "customer" and text.strip()]
    counts = sorted({min(count, len(said)) for count in TURNS_LEARNT} - {0})
    validated = min(TURNS_VALIDATED, len(said))
    return [TextExample("\n".join(said[:count]), label, group, time, count == validated) for count in counts]


def split(examples: Sequence[TextExample]) -> list[Fold]:
    """Folds that keep groups and duplicate texts on one side, and hold back only validated examples."""
    times = [example.time for example in examples]
    validated = np.array([example.validated for example in examples], dtype=bool)
    folds = make_folds(families(examples), None if None in times else np.array(times))
    return [Fold(fold.train, held) for fold in folds if len(held := fold.held[validated[fold.held]])]


def families(examples: Sequence[TextExample]) -> np.ndarray:
    """One number for all the examples that a shared group or text links, however indirectly."""
    first_with: dict[tuple[str, str], int] = {}
    pairs = []
    for row, example in enumerate(examples):
        # Unvalidated texts link nothing, or "Hi" would chain half of all conversations into one family.
        text = clean(example.text).casefold() if example.validated else ""
        for key in (("group", example.group), ("text", text)):
            pairs.append((row, first_with.setdefault(key, row) if key[1] else row))
    ends = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    links = coo_array((np.ones(len(pairs)), tuple(ends)), shape=(len(examples), len(examples)))
    return connected_components(links, directed=False)[1]
