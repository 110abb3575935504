"""The coarse stage: the few likeliest scenarios of the whole catalogue.

The text classifier speaks for the scenarios that it was taught. Any other is a newcomer: added or described anew since,
or without examples. A newcomer wins a text when its description suits the text better than any taught
description does, and about as well as the examples of the nearest taught scenario.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from csassist.ml.files import load_parts, save_parts
from csassist.ml.scenarios.catalogue import Catalogue
from csassist.ml.text import Beliefs, Encoder, TextExample
from csassist.ml.text.doubt import FEW_ROWS
from csassist.ml.text.texts import batches, clean, wordless

TOP_K = 10
TEXTS_AT_ONCE = 256
EXAMPLES_PER_CENTRE = 30
# The share of taught scenarios' texts on which any wrong description may come up to the bar.
CROWDING = 0.05
# From cosines to logits. Examples set it in their own spread, as encoders differ in that.
USUAL_SHARPNESS, SHARPNESS_PER_SPREAD = 30.0, 4.0
# A description with a lower cosine is about something else.
RELATED = 0.3
# No held-back row can calibrate a newcomer, so it never claims certainty.
MOST_CONFIDENCE = 0.97


@dataclass(frozen=True, eq=False)
class Shortlists(Beliefs):
    """A row a text, whose columns are its own `keys`."""

    keys: np.ndarray

    def places(self, truth: Sequence[str]) -> np.ndarray:
        """The column of each right answer, or -1 where retrieval missed it."""
        found = self.keys == np.array(truth, dtype=object)[:, None]
        return np.where(found.any(axis=1), found.argmax(axis=1), -1)

    def right(self, places: np.ndarray) -> np.ndarray:
        return self.probabilities.argmax(axis=1) == places


@dataclass(eq=False)
class Retrieval:
    """The classifier's labels come first in the catalogue. `taught` and `centres` have a row for each of them."""

    encoder: Encoder
    catalogue: Catalogue
    taught: np.ndarray  # The checksums of the descriptions that the classifier saw.
    centres: np.ndarray
    bar: float  # How far above the nearest centre's cosine a newcomer's must be. Mostly it may be below.
    sharpness: float
    _edition: object = None
    _revising: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def fit(
        cls,
        examples: Sequence[TextExample],
        labels: Sequence[str],
        descriptions: Mapping[str, str],
        encoder: Encoder,
        report: Callable[[float], None],
    ) -> Self:
        ordered = {label: descriptions[label] for label in labels} | dict(descriptions)
        catalogue = Catalogue.empty(encoder).revised(ordered, encoder, report=report)
        texts: dict[str, list[str]] = {label: [] for label in labels}
        for example in examples:
            if example.validated:
                texts[example.label].append(example.text)
        samples = [some[-EXAMPLES_PER_CENTRE:] for some in texts.values()]
        targets = np.repeat(np.arange(len(labels)), [len(sample) for sample in samples])
        vectors = encoder.encode([clean(text) for sample in samples for text in sample])
        sums = catalogue.vectors[: len(labels)].copy()
        np.add.at(sums, targets, vectors)
        bar, sharpness = 0.0, USUAL_SHARPNESS
        if len(targets) >= FEW_ROWS:
            leads = _wrong_leads(vectors, targets, sums, catalogue.vectors)
            bar = float(np.quantile(leads, 1 - CROWDING))
            sharpness = SHARPNESS_PER_SPREAD / max(float(leads.std()), 1e-4)
        return cls(encoder, catalogue, catalogue.checksums[: len(labels)], _unit(sums), bar, sharpness)

    def follow(self, edition: object, descriptions: Callable[[], Mapping[str, str]]) -> None:
        """Catch up with the catalogue, unless `edition` is the same as last time."""
        with self._revising:
            if edition != self._edition:
                self.catalogue = self.catalogue.revised(descriptions(), self.encoder, keep=len(self.taught))
                self._edition = edition

    def shortlists(self, texts: Sequence[str], beliefs: Beliefs) -> Shortlists:
        """`beliefs` are the classifier's, for these texts."""
        catalogue, parts = self.catalogue, []
        for rows in batches(max(1, len(texts)), TEXTS_AT_ONCE):
            parts.append(self._shortlist(catalogue, texts[rows], beliefs.probabilities[rows], beliefs.unfamiliar[rows]))
        return Shortlists(*map(np.concatenate, zip(*parts, strict=True)))

    def _shortlist(
        self, catalogue: Catalogue, texts: Sequence[str], believed: np.ndarray, unfamiliar: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        taught = len(self.taught)
        new = np.ones(len(catalogue.keys), dtype=bool)
        new[:taught] = catalogue.checksums[:taught] != self.taught
        probabilities = np.zeros((len(texts), len(new)))
        probabilities[:, :taught] = believed
        if new.any():
            vectors = self.encoder.encode([clean(text) for text in texts])
            cosines = vectors @ catalogue.vectors.T
            rival = np.maximum((vectors @ self.centres.T).max(axis=1) + self.bar, cosines[:, ~new].max(1, initial=-1))
            best = cosines[:, new].max(axis=1)
            unfamiliar = np.where(best > rival, wordless(texts) | (best < RELATED), unfamiliar)
            share = expit(self.sharpness * (best - rival)).clip(max=MOST_CONFIDENCE)[:, None]
            probabilities *= 1 - share
            probabilities[:, new] += share * softmax(self.sharpness * cosines[:, new], axis=1)
        top = np.argpartition(-probabilities, min(TOP_K, len(new)) - 1, axis=1)[:, :TOP_K]
        keys = np.array(catalogue.keys, dtype=object)[top]
        return np.take_along_axis(probabilities, top, axis=1), unfamiliar, keys

    def save(self, folder: Path) -> None:
        catalogue = self.catalogue
        config = {"keys": catalogue.keys, "bar": self.bar, "sharpness": self.sharpness}
        arrays = {"checksums": catalogue.checksums, "vectors": catalogue.vectors}
        save_parts(folder, config, arrays | {"taught": self.taught, "centres": self.centres})

    @classmethod
    def load(cls, folder: Path, encoder: Encoder) -> Self:
        config, arrays = load_parts(folder)
        catalogue = Catalogue(config["keys"], arrays["checksums"], arrays["vectors"])
        return cls(encoder, catalogue, arrays["taught"], arrays["centres"], config["bar"], config["sharpness"])


def _wrong_leads(vectors: np.ndarray, targets: np.ndarray, sums: np.ndarray, descriptions: np.ndarray) -> np.ndarray:
    """How far each example's best wrong description leads its nearest centre, with the example left out of its own."""
    rows = np.arange(len(targets))
    to_centres = vectors @ _unit(sums).T
    to_centres[rows, targets] = (vectors * _unit(sums[targets] - vectors)).sum(axis=1)
    wrong = [np.delete(descriptions @ vector, target).max() for vector, target in zip(vectors, targets, strict=True)]
    return wrong - to_centres.max(axis=1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
