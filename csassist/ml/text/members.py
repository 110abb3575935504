"""The quick members of a panel. Each scores every label for a text in its own way, so that their mistakes differ.

Only fitting imports scikit-learn, which would slow the start of every `predict`.
"""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from csassist.ml.text.ngrams import tfidf
from csassist.ml.text.texts import Texts

MAX_NGRAMS = 100_000
# With hundreds of labels, fewer n-grams keep the model to 120 MB.
MAX_SLOPES = 30_000_000


class Member(ABC):
    """A dataclass of arrays, which are all that is saved."""

    # Its weight in the panel until held-back rows say otherwise.
    usual_weight: ClassVar[float]

    @classmethod
    @abstractmethod
    def fit(cls, texts: Texts, targets: np.ndarray) -> Self:
        """`targets` numbers the labels from zero, and holds each of them at least once."""

    @abstractmethod
    def scores(self, texts: Texts) -> np.ndarray:
        """One row a text and one column a label; higher is likelier."""


@dataclass(frozen=True)
class Wording(Member):
    """A linear SVM on TF-IDF: it learns the centre's own product names and codes, and forgives misspelling."""

    usual_weight = 3.0

    known: np.ndarray
    idf: np.ndarray
    slopes: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(cls, texts: Texts, targets: np.ndarray) -> Self:
        from sklearn.svm import LinearSVC

        seen, frequency = np.unique(texts.ngrams.indices, return_counts=True)
        room = min(MAX_NGRAMS, MAX_SLOPES // (int(targets.max()) + 1))
        commonest = np.sort(np.argsort(-frequency, kind="stable")[:room])
        known = seen[commonest]
        idf = (1 + np.log((1 + len(targets)) / (1 + frequency[commonest]))).astype(np.float32)
        machine = LinearSVC(C=1, dual=True, tol=0.1, random_state=0)
        return cls(known, idf, *_fit_linear(machine, tfidf(texts.ngrams, known, idf), targets))

    def scores(self, texts: Texts) -> np.ndarray:
        return tfidf(texts.ngrams, self.known, self.idf) @ self.slopes + self.intercepts


@dataclass(frozen=True)
class Meaning(Member):
    """Logistic regression on the encoder's vectors: it knows a paraphrase that shares no word with an example."""

    usual_weight = 0.7

    slopes: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(cls, texts: Texts, targets: np.ndarray) -> Self:
        return cls.fit_vectors(texts.vectors, targets)

    @classmethod
    def fit_vectors(cls, vectors: np.ndarray, targets: np.ndarray) -> Self:
        from sklearn.linear_model import LogisticRegression

        return cls(*_fit_linear(LogisticRegression(C=20, max_iter=200), vectors, targets))

    def scores(self, texts: Texts) -> np.ndarray:
        return self.of_vectors(texts.vectors)

    def of_vectors(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.slopes + self.intercepts


@dataclass(frozen=True)
class Nearest(Member):
    """The cosine to each label's nearest text: fair to a label with one example, or only a description."""

    usual_weight = 10.0

    vectors: np.ndarray
    label_starts: np.ndarray

    @classmethod
    def fit(cls, texts: Texts, targets: np.ndarray) -> Self:
        order = np.argsort(targets, kind="stable")
        return cls(texts.vectors[order], np.unique(targets[order], return_index=True)[1])

    def scores(self, texts: Texts) -> np.ndarray:
        return np.maximum.reduceat(texts.vectors @ self.vectors.T, self.label_starts, axis=1)


MEMBERS: dict[str, type[Member]] = {"wording": Wording, "meaning": Meaning, "nearest": Nearest}


def _fit_linear(estimator: Any, features: Any, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slopes and intercepts, with a column for every label."""
    from sklearn.exceptions import ConvergenceWarning

    # Halfway to balanced: rare labels get a hearing, and one odd example cannot outweigh a common label.
    emphasis = np.bincount(targets)[targets] ** -0.5
    with warnings.catch_warnings():
        # Neither helps a manager: a fit stopped early is as accurate, and one example a label is allowed.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        estimator.fit(features, targets, sample_weight=emphasis / emphasis.mean())
    slopes, intercepts = estimator.coef_, estimator.intercept_
    if len(slopes) == 1:  # For two labels scikit-learn scores only the second.
        slopes, intercepts = np.concatenate([-slopes, slopes]), np.concatenate([-intercepts, intercepts])
    return np.ascontiguousarray(slopes.T, dtype=np.float32), intercepts.astype(np.float32)
