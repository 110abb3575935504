"""What every model family shares in training: held-back rows, and the verdict on a new version."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

Model = TypeVar("Model")
Answer = TypeVar("Answer")

# Called with what is being done, in words for a manager, and the share of the whole training that is done.
Progress = Callable[[str, float], None]

HELD_BACK_SHARE = 0.2
CROSS_VALIDATE_BELOW = 3000
FOLDS = 5


def silently(stage: str, done: float) -> None:
    """The progress of a training that nobody watches."""


@dataclass(frozen=True)
class Fold:
    train: np.ndarray
    held: np.ndarray


@dataclass(frozen=True)
class Trained(Generic[Model, Answer]):
    """A model refitted on every row, with the answers given for `held` rows by fits that had not seen them."""

    model: Model
    held: np.ndarray
    answers: list[Answer]
    settings: dict[str, Any]


def make_folds(groups: np.ndarray, times: np.ndarray | None = None) -> list[Fold]:
    """Hold back the latest rows where there are times, and cross-validate where rows are few.

    Rows of one group (duplicates, or parts of one conversation) stay on one side. A single group gives no fold.
    """
    _, group_of = np.unique(groups, return_inverse=True)
    count = int(group_of.max(initial=-1)) + 1
    if count < 2:
        return []
    order = np.random.default_rng(0).permutation(count)
    if count < CROSS_VALIDATE_BELOW:
        parts = np.array_split(order, min(FOLDS, count))
    else:
        if times is not None:
            first_seen = np.full(count, np.inf)
            np.minimum.at(first_seen, group_of, times)
            order = order[np.argsort(first_seen[order], kind="stable")]
        parts = [order[-round(count * HELD_BACK_SHARE) :]]
    held = [np.isin(group_of, part) for part in parts]
    return [Fold(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in held]


def clearly_worse(new: Sequence[float], old: Sequence[float]) -> bool:
    """Whether paired scores put the new version behind by over a point, and by over two standard errors.

    The point of slack is there because the new scores come from fits that lacked the held-back rows.
    """
    gaps = np.asarray(old, dtype=float) - np.asarray(new, dtype=float)
    if len(gaps) < 10:
        return False
    return bool(gaps.mean() > max(0.01, 2 * gaps.std(ddof=1) / np.sqrt(len(gaps))))
