"""The scenarios on offer, each with the encoder's vector of its description."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from csassist.ml.text import Encoder
from csassist.ml.text.texts import clean


@dataclass(frozen=True, eq=False)
class Catalogue:
    keys: list[str]
    checksums: np.ndarray
    vectors: np.ndarray

    @classmethod
    def empty(cls, encoder: Encoder) -> Self:
        return cls([], np.empty(0, np.int64), np.empty((0, encoder.dimensions), np.float32))

    def revised(
        self,
        descriptions: Mapping[str, str],
        encoder: Encoder,
        *,
        keep: int = 0,
        report: Callable[[float], None] | None = None,
    ) -> Self:
        """Only what changed is encoded. The first `keep` scenarios hold their places, even if they are gone."""
        checksums = dict(zip(self.keys[:keep], self.checksums[:keep].tolist(), strict=True))
        checksums |= {key: zlib.crc32(text.encode(errors="ignore")) for key, text in descriptions.items()}
        vectors = dict(zip(zip(self.keys, self.checksums.tolist(), strict=True), self.vectors, strict=True))
        changed = [entry for entry in checksums.items() if entry not in vectors]
        vectors.update(
            zip(changed, encoder.encode([clean(descriptions[key]) for key, _ in changed], report), strict=True)
        )
        rows = np.array([vectors[entry] for entry in checksums.items()])
        return type(self)(list(checksums), np.array(list(checksums.values()), np.int64), rows)
