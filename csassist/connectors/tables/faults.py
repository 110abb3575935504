"""Faulty rows, gathered so that one message lists them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from csassist.errors import Refused

LISTED = 10
QUOTED_LENGTH = 40


class Faults:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._count = 0
        self._first: list[tuple[int, str]] = []

    def add(self, row: int, cause: str) -> None:
        self._count += 1
        self._first = sorted([*self._first, (row, cause)])[:LISTED]

    def add_each(self, rows: pl.DataFrame, cause: Callable[[dict[str, Any]], str]) -> None:
        for row in rows.head(LISTED).iter_rows(named=True):
            self.add(row["row"], cause(row))
        self._count += max(rows.height - LISTED, 0)

    def refuse_if_any(self) -> None:
        lines = [f"{self.path}, row {row}: {cause}" for row, cause in self._first]
        if self._count > LISTED:
            lines.append(f"{self.path} has {self._count - LISTED:,} more faults.")
        if lines:
            raise Refused("\n".join(lines))


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= QUOTED_LENGTH else cell[:QUOTED_LENGTH] + "…")
