"""Cells of text to typed columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from csassist.connectors.tables import dates, numbers
from csassist.connectors.tables.faults import Faults, quoted
from csassist.connectors.tables.spelling import Spelling
from csassist.connectors.tables.table import Column, Kind, Table

DATABASE_NULLS = ["NULL", "\\N", "N/A", "#N/A"]
NO_VALUE = ["null", "\\n", "n/a", "#n/a", "na", "nan", "nat", "none", "-", "–", "—"]
MAX_TEXT_LENGTH = 1_000_000
SHORTENED_NUMBER = r"^\d([.,]\d+)?E\+\d\d$"


@dataclass(frozen=True)
class Convention:
    """A field of `Spelling` that one file settles in one way throughout."""

    field: str
    ways: tuple[str, ...]
    matters_in: str  # Cells that do not match this read the same in every way.


DATE_ORDER = Convention("date_order", ("dmy", "mdy", "ymd"), r"^\D*\d\d?\D")
DECIMAL = Convention("decimal", ("point", "comma"), r"[.,]")


@dataclass(frozen=True)
class Parser:
    parse: Callable[[str, Spelling], Any]
    dtype: pl.DataType
    convention: Convention
    expected: str


PARSERS: dict[Kind, Parser] = {
    "time": Parser(dates.parse_time, pl.Datetime("us", "UTC"), DATE_ORDER, "a time such as 2026-03-24 14:30"),
    "date": Parser(dates.parse_date, pl.Date(), DATE_ORDER, "a date such as 2026-03-24"),
    "number": Parser(numbers.parse_number, pl.Float64(), DECIMAL, "a number"),
    "seconds": Parser(numbers.parse_seconds, pl.Float64(), DECIMAL, "a duration such as 90, 1:30 or 1m 30s"),
    "count": Parser(numbers.parse_count, pl.Int64(), DECIMAL, "a whole number from 0 up"),
}


def typed_table(
    cells: pl.DataFrame,
    row_numbers: pl.Series,
    columns: Sequence[Column],
    spelling: Spelling,
    faults: Faults,
    *,
    prefers_point: bool = True,
) -> Table:
    cells = cells.select(_tidy(pl.all()))
    present = frozenset(column.name for column in columns if column.name in cells.columns)
    absent = {column.name: pl.lit(None, pl.String) for column in columns if column.name not in present}
    rows = cells.with_columns(row=row_numbers, **absent).select("row", *map(_known, columns))
    for column in columns:
        _check_text(rows, column, faults)
    for convention in (DATE_ORDER, DECIMAL):
        typed = [column for column in columns if column.kind != "text" and _convention(column) is convention]
        if typed:
            ways = _ways(convention, [rows[column.name] for column in typed], spelling, prefers_point)
            rows = rows.with_columns(_read_columns(rows, typed, ways, faults))
    faults.refuse_if_any()
    rows = rows.with_columns(pl.col(column.name).str.to_lowercase() for column in columns if column.choices)
    others = [_plain(other, spelling, prefers_point) for other in cells.drop(present)]
    return Table(rows, present, pl.DataFrame(others))


def _convention(column: Column) -> Convention:
    return PARSERS[column.kind].convention


def _tidy(cells: pl.Expr) -> pl.Expr:
    return (
        cells.str.replace_many(["\0", "\ufeff", "\r\n"], ["", "", "\n"])
        .str.strip_chars()
        .str.replace(r'^="(.*)"$', "$1")  # How exports keep a spreadsheet from dropping leading zeros.
        .str.normalize("NFC")
        .replace("", None)
    )


def _known(column: Column) -> pl.Expr:
    """The cells, with null for each word for "unknown". Free text is taken at its word."""
    cells = pl.col(column.name)
    if column.kind != "text":
        return pl.when(~cells.str.to_lowercase().is_in(NO_VALUE)).then(cells)
    return pl.when(~cells.is_in(DATABASE_NULLS)).then(cells) if column.max_length and not column.required else cells


def _check_text(rows: pl.DataFrame, column: Column, faults: Faults) -> None:
    name, cells, limit = column.name, pl.col(column.name), column.max_length or MAX_TEXT_LENGTH

    def refuse(where: pl.Expr, cause: str) -> None:
        faults.add_each(rows.filter(where), lambda row: f"{name} {quoted(row[name])} {cause}")

    if column.needs_value:
        faults.add_each(rows.filter(cells.is_null()), lambda row: f"{name} is empty. Fill it in, or remove the row.")
    refuse(cells.str.len_chars() > limit, f"is longer than {limit:,} characters. Shorten it.")
    if column.max_length:
        refuse(cells.str.contains(SHORTENED_NUMBER), "lost its digits in a spreadsheet. Export the column as text.")
    if column.choices:
        refuse(~cells.str.to_lowercase().is_in(column.choices), f"is not one of: {', '.join(column.choices)}.")


def _ways(convention: Convention, cells: list[pl.Series], spelling: Spelling, prefers_point: bool) -> list[Spelling]:
    """The spellings that the cells may be in."""

    def occurs(pattern: str) -> bool:
        return any(column.str.contains(pattern).any() for column in cells)

    if getattr(spelling, convention.field):
        return [spelling]
    is_settled = not occurs(convention.matters_in) or (convention is DECIMAL and prefers_point and not occurs(","))
    ways: Any = convention.ways[:1] if is_settled else convention.ways
    return [replace(spelling, **{convention.field: way}) for way in ways]


def _parse(cells: pl.Series, parser: Parser, spelling: Spelling) -> pl.Series:
    """Null for each cell that cannot be read. Each distinct cell is read once."""

    def attempt(cell: str) -> Any:
        try:
            return parser.parse(cell, spelling)
        except (ValueError, OverflowError):
            return None

    distinct = cells.drop_nulls().unique()
    if distinct.is_empty():
        return cells.cast(parser.dtype)
    values = pl.concat(
        pl.Series([attempt(cell) for cell in distinct.slice(start, 50_000)], dtype=parser.dtype)
        for start in range(0, len(distinct), 50_000)
    )
    return cells.replace_strict(distinct, values, return_dtype=parser.dtype)


def _read_columns(rows: pl.DataFrame, columns: list[Column], ways: list[Spelling], faults: Faults) -> pl.DataFrame:
    """Read in the way that fits the most cells. If another fits as many and means something else, that is a fault."""
    readings = [pl.DataFrame([_parse(rows[c.name], PARSERS[c.kind], way) for c in columns]) for way in ways]
    misses = [sum(reading.null_count().row(0)) for reading in readings]
    (way, best), *rivals = [
        pair for pair, n in zip(zip(ways, readings, strict=True), misses, strict=True) if n == min(misses)
    ]
    for column in columns:
        unread = rows.filter(rows[column.name].is_not_null() & best[column.name].is_null())
        faults.add_each(unread, lambda row, column=column: _unreadable(row[column.name], column, way, ways))  # type: ignore[misc]
    for rival, reading in rivals:
        for column in columns:
            if len(places := (best[column.name] != reading[column.name]).arg_true()):
                row = rows.row(places[0], named=True)
                faults.add(row["row"], _ambiguous(row[column.name], column, way, rival))
                return best
    return best


def _unreadable(cell: str, column: Column, chosen: Spelling, ways: list[Spelling]) -> str:
    parser = PARSERS[column.kind]
    if any(_parse(pl.Series([cell]), parser, way).is_not_null().all() for way in ways):
        return (
            f"{column.name} {quoted(cell)} is not spelt like other rows ({_option(column, chosen)}). Make them alike."
        )
    return f"{column.name} {quoted(cell)} is not {parser.expected}."


def _ambiguous(cell: str, column: Column, *ways: Spelling) -> str:
    meanings = (f"{PARSERS[column.kind].parse(cell, way)} ({_option(column, way)})" for way in ways)
    return f"{column.name} {quoted(cell)} can mean {' or '.join(meanings)}. Give the option that is right."


def _option(column: Column, way: Spelling) -> str:
    field = _convention(column).field
    return f"--{field.replace('_', '-')} {getattr(way, field)}"


def _plain(cells: pl.Series, spelling: Spelling, prefers_point: bool) -> pl.Series:
    """A column of unknown type stays text."""
    return cells.replace(DATABASE_NULLS, None)
