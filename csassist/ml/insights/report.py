"""Where a classifier went right and wrong on held-back rows. It is counts only, and fit for JSON."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from csassist.ml.ranking import Ranking

BINS = 10
CONFUSIONS = 15
SUSPECT_FROM = 0.8


def report(answers: Sequence[Ranking], truth: Sequence[str]) -> dict[str, Any]:
    """Each label's support, and the answers that gave it in tenths of confidence: right, wrong, summed confidence."""
    bins: dict[str, list[list[float]]] = defaultdict(lambda: [[0, 0, 0] for _ in range(BINS)])
    confusions: Counter[tuple[str, str]] = Counter()
    for answer, right in zip(answers, truth, strict=True):
        guess, confidence = answer.labels[0], answer.confidences[0]
        counts = bins[guess][min(int(confidence * BINS), BINS - 1)]
        counts[0 if guess == right else 1] += 1
        counts[2] += confidence
        if guess != right:
            confusions[right, guess] += 1
    support = Counter(truth)
    return {
        "labels": {label: {"support": support[label], "bins": bins[label]} for label in sorted({*support, *bins})},
        "confusions": [[*pair, count] for pair, count in confusions.most_common(CONFUSIONS)],
    }


def suspects(answers: Sequence[Ranking], truth: Sequence[str]) -> list[int]:
    """The places of answers that confidently disagree with a person's, the most confident first."""
    wrong = [place for place, answer in enumerate(answers) if answer.labels[0] != truth[place]]
    confident = [place for place in wrong if answers[place].confidences[0] >= SUSPECT_FROM]
    return sorted(confident, key=lambda place: -answers[place].confidences[0])
