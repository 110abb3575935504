"""Looking back from many moments at once, without ever seeing the moment itself or what came after."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

NOBODY = np.iinfo(np.int64).min
HOUR = 3_600_000_000
# The row of padding. `Timeline.values` ends in a row of zeros, so it can be looked up like any other.
NO_ROW = -1


@dataclass(frozen=True)
class Moments:
    """Customers, each at a time in epoch microseconds."""

    customers: np.ndarray
    times: np.ndarray

    @classmethod
    def of(cls, frame: pl.DataFrame) -> Self:
        return cls(frame["customer"].cast(pl.Int64).fill_null(NOBODY).to_numpy(), frame["time"].to_numpy())

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.customers[rows], self.times[rows])


class Timeline:
    """Things that happened, given in time order, with a value for each: an event's tokens, or a call's question."""

    def __init__(self, moments: Moments, values: np.ndarray) -> None:
        self.times = np.append(moments.times, 0)
        self.values = np.concatenate([values, np.zeros((1, *values.shape[1:]), values.dtype)])
        self._customers = np.unique(np.append(moments.customers, NOBODY))
        # A key is a customer's number and a row in one integer, so one binary search finds a place in a journey.
        self._stride = len(self.times)
        keys = self._customers.searchsorted(moments.customers) * self._stride + np.arange(len(moments))
        self._keys = np.sort(keys[moments.customers != NOBODY])

    def last_of_anyone(self, moments: Moments, count: int) -> np.ndarray:
        """For each moment, the rows of the last things before it, newest first."""
        return np.maximum(self._rows_before(moments)[:, None] - np.arange(1, count + 1), NO_ROW)

    def last_of_customer(self, moments: Moments, count: int) -> np.ndarray:
        """For each moment, the rows of the last things before it that happened to its customer, newest first."""
        return self._journey(moments, -np.arange(1, count + 1))

    def next_of_customer(self, moments: Moments) -> np.ndarray:
        """For each moment, the row of its customer's first thing from then on. Only training may ask."""
        return self._journey(moments, np.array([0]))[:, 0]

    def hours_before(self, moments: Moments, rows: np.ndarray) -> np.ndarray:
        """Padding is infinitely old, so that any decay gives it no weight."""
        return np.where(rows == NO_ROW, np.inf, (moments.times[:, None] - self.times[rows]) / HOUR).astype(np.float32)

    def _rows_before(self, moments: Moments) -> np.ndarray:
        return self.times[:-1].searchsorted(moments.times, side="left")

    def _journey(self, moments: Moments, steps: np.ndarray) -> np.ndarray:
        if not len(self._keys):
            return np.full((len(moments), len(steps)), NO_ROW)
        numbers = self._customers.searchsorted(moments.customers).clip(max=len(self._customers) - 1)
        places = self._keys.searchsorted(numbers * self._stride + self._rows_before(moments))[:, None] + steps
        owners, rows = np.divmod(self._keys.take(places, mode="clip"), self._stride)
        theirs = (self._customers[owners] == moments.customers[:, None]) & (places >= 0) & (places < len(self._keys))
        return np.where(theirs, rows, NO_ROW)
