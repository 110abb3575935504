"""Granularity reduction: an event becomes a few tokens, one for its type and one for each attribute."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
import polars as pl

ABSENT = 0
KEPT_MASS = 0.9
MIN_COUNT = 3
MAX_VALUES = 128
MAX_ATTRIBUTES = 24
BINS = 10
# Numbers that take few values are codes, such as a priority or an HTTP status, and their order means little.
MAX_CODES = 32
SAMPLE = 200_000
CHUNK = 500_000


@dataclass(frozen=True)
class Field:
    """One column of the events. Its tokens are "other", then the kept values or the bins between the edges."""

    name: str
    values: list[str]
    edges: list[float]

    @classmethod
    def fit(cls, name: str, texts: pl.Series) -> Self:
        texts = texts.drop_nulls()
        numbers = texts.cast(pl.Float64, strict=False)
        numbers = numbers.filter(numbers.is_finite())
        if len(numbers) >= KEPT_MASS * len(texts) and numbers.n_unique() > MAX_CODES:
            edges = np.quantile(numbers.to_numpy(), np.arange(1, BINS) / BINS, method="lower")
            return cls(name, [], np.unique(edges).tolist())
        return cls(name, _commonest(texts, KEPT_MASS), [])

    @property
    def size(self) -> int:
        return 1 + (len(self.edges) + 1 if self.edges else len(self.values))

    def token(self, text: pl.Expr, other: int) -> pl.Expr:
        if self.edges:
            number = text.cast(pl.Float64, strict=False).fill_nan(None)
            place = pl.sum_horizontal([number > edge for edge in self.edges], ignore_nulls=False)
        else:
            place = text.cast(pl.Enum(self.values), strict=False).to_physical()
        token = (place.cast(pl.Int16) + other + 1).fill_null(other)
        return pl.when(text.is_null()).then(ABSENT).otherwise(token).cast(pl.Int16)


@dataclass(frozen=True)
class Vocabulary:
    """The event's type, then its attributes."""

    fields: list[Field]

    @classmethod
    def fit(cls, events: pl.DataFrame) -> Self:
        sample = events.sample(SAMPLE, seed=0) if len(events) > SAMPLE else events
        seen = Counter(name for attributes in sample["attributes"] for name in json.loads(attributes))
        names = [name for name, count in seen.most_common(MAX_ATTRIBUTES) if count >= MIN_COUNT]
        types, *attributes = _columns(sample, names)
        # Types are the coarsest grain already, and a rare one (a lost card) is often the telling one.
        return cls([Field("event_type", _commonest(types, 1), []), *map(Field.fit, names, attributes)])

    @property
    def size(self) -> int:
        return 1 + sum(field.size for field in self.fields)

    def encode(self, events: pl.DataFrame) -> np.ndarray:
        """A row of tokens for each event."""
        names = [field.name for field in self.fields[1:]]
        firsts = accumulate((field.size for field in self.fields), initial=ABSENT + 1)
        to_tokens = [
            field.token(pl.nth(place), first).alias(str(place))
            for place, (field, first) in enumerate(zip(self.fields, firsts, strict=False))
        ]
        tokens = np.empty((len(events), len(self.fields)), np.int16)
        for start in range(0, len(events), CHUNK):
            tokens[start : start + CHUNK] = _columns(events.slice(start, CHUNK), names).select(to_tokens).to_numpy()
        return tokens


def _columns(events: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """The type, then the named attributes. Those are renamed by place, as any text can name an attribute."""
    if not names:
        return events.select("event_type")
    attributes = pl.col("attributes").str.json_decode(pl.Struct(dict.fromkeys(names, pl.String)))
    places = [str(place) for place in range(len(names))]
    return events.select("event_type", attributes.struct.rename_fields(places)).unnest("attributes")


def _commonest(texts: pl.Series, mass: float) -> list[str]:
    """The values that make up that share of the texts, and any that are as common as the last of them."""
    counts = texts.rename("value").value_counts().sort("count", "value", descending=[True, False])
    count = pl.col("count")
    least = count.filter(count.cum_sum() - count < mass * len(texts)).min()
    return counts.filter(count >= least, count >= MIN_COUNT)["value"].head(MAX_VALUES).to_list()
