"""All that the life cycle needs to know about a model family."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

import polars as pl

from csassist.connectors.tables import Spelling
from csassist.ml.training import Answer, Model, Progress, Trained

# A model is asked with a frame of its own columns. This one more holds the right answer, where that is known.
TRUTH = "truth"


@dataclass(frozen=True)
class Lesson(Generic[Model, Answer]):
    """A newly fitted model and the rows that it learnt from, which `trained.held` points into."""

    rows: pl.DataFrame
    trained: Trained[Model, Answer]

    @property
    def held_truth(self) -> list[Any]:
        return self.rows[TRUTH].gather(self.trained.held).to_list()


class Recipe(ABC, Generic[Model, Answer]):
    @abstractmethod
    def learn(self, progress: Progress) -> Iterator[Lesson[Model, Answer]]:
        """Fit on what is stored. Each lesson becomes a version before the next is begun: yield the quickest first."""

    @abstractmethod
    def load(self, folder: Path) -> Model:
        """Read back what the model's `save(folder)` wrote."""

    @abstractmethod
    def predict(self, model: Model, asks: pl.DataFrame) -> list[Answer]:
        """One answer a row, in order."""

    @abstractmethod
    def score(self, answer: Answer, truth: Any) -> float:
        """How good one answer is, from 0 to 1. Versions are compared on this."""

    @abstractmethod
    def figures(self, answers: Sequence[Answer], truth: Sequence[Any]) -> dict[str, float | None]:
        """What a manager sees of a version, and what `evaluate` prints."""

    @abstractmethod
    def read(self, path: Path, spelling: Spelling, *, with_truth: bool) -> pl.DataFrame:
        """The asks in a file given to `predict` or `evaluate`."""

    @abstractmethod
    def tabulate(self, answers: Sequence[Answer]) -> Iterator[Sequence[str]]:
        """What `predict` prints: a header, then a row an answer."""
