"""Finding the header: under which title rows, with which separator, on which sheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from csassist.connectors.tables.faults import LISTED, quoted
from csassist.connectors.tables.files import Grid, grids
from csassist.connectors.tables.spelling import Spelling
from csassist.connectors.tables.table import Column
from csassist.errors import Refused

SEARCHED_ROWS = 50


@dataclass(frozen=True)
class Header:
    grid: Grid
    row: int
    cells: list[str]
    names: list[str]  # Ours for a wanted column, snake case for another, empty for one with no header.


def find_header(path: Path, columns: Sequence[Column], spelling: Spelling) -> Header:
    """The first of the rows that name the most wanted columns."""
    wanted = {column.name for column in columns}

    def fit(header: Header) -> int:
        return len(wanted.intersection(header.names))

    candidates = [header for grid in grids(path, spelling) for header in _candidates(grid, columns, spelling)]
    if not candidates:
        raise Refused(f"{path} is empty. It needs a header row, with columns such as {columns[0].name}.")
    header = max(candidates, key=lambda other: (fit(other), -other.row, len(other.cells)))
    if not fit(header):  # The widest row is the likeliest to be what the user means to map.
        header = max(candidates, key=lambda other: (len(other.names), -other.row))
    _check(path, header, columns, spelling)
    sheets = dict.fromkeys(other.grid.sheet for other in candidates if fit(other) == fit(header))
    if len(sheets) > 1:
        raise Refused(f"{path} has such a table on several sheets: {', '.join(sheets)}. Choose one with --sheet.")
    return header


def column_name(cell: str, columns: Sequence[Column], spelling: Spelling) -> str:
    renames = {_letters(theirs): ours for theirs, ours in spelling.renames.items()}
    name = renames.get(_letters(cell), cell)
    ours = {_letters(column.name): column.name for column in columns}
    return ours.get(_letters(name)) or "_".join(_words(name))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _letters(name: str) -> str:
    return "".join(_words(name))


def _candidates(grid: Grid, columns: Sequence[Column], spelling: Spelling) -> Iterator[Header]:
    with suppress(csv.Error):  # The wrong separator leaves quotes in the middle of cells.
        for row, record in enumerate(islice(grid.records(), SEARCHED_ROWS), 1):
            names = [column_name(cell, columns, spelling) for cell in record]
            while names and not names[-1]:
                names.pop()
            if names:
                yield Header(grid, row, record, names)


def _check(path: Path, header: Header, columns: Sequence[Column], spelling: Spelling) -> None:
    where = f"{path}, row {header.row}"
    found = f"The header has {', '.join(quoted(cell) for cell in header.cells[: 2 * LISTED] if cell)}."
    for theirs in spelling.renames:
        if _letters(theirs) not in map(_letters, header.cells):
            raise Refused(f"{where}: --map names {theirs}, but there is no such column. {found}")
    missing = [column.name for column in columns if column.required and column.name not in header.names]
    if missing:
        raise Refused(
            f"{where}: there is no column {' or '.join(missing)}. {found} "
            f"Add it, or name yours with --map YOURS={missing[0]}."
        )
    for name in filter(None, header.names):
        if header.names.count(name) > 1:
            raise Refused(f"{where}: two columns are named {name}. Rename or remove one.")
