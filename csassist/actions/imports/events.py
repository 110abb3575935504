from pathlib import Path

import polars as pl

from csassist.actions.imports.bulk import write
from csassist.actions.imports.identity import content_keys
from csassist.actions.imports.references import customer_ids
from csassist.actions.imports.summary import Summary
from csassist.connectors.tables import Column, Spelling, Table, read_table
from csassist.models import Event

COLUMNS = [Column("customer_id", max_length=200), Column("time", "time"), Column("event_type", max_length=200)]


def read(path: Path, spelling: Spelling) -> Table:
    return read_table(path, COLUMNS, spelling)


def store(table: Table, summary: Summary) -> None:
    rows = table.rows.with_columns(attributes=_json_objects(table.others))
    rows = rows.with_columns(key=_keys(rows), customer_id=customer_ids(rows["customer_id"], summary))
    summary.added = write(Event, rows.sort("time", maintain_order=True), advance=summary.advance)


def _json_objects(cells: pl.DataFrame) -> pl.Series | pl.Expr:
    """Each row as an object with its names in order, and without its empty cells."""
    if not cells.width:
        return pl.lit("{}")
    pairs = [
        pl.when(pl.col(name).is_not_null()).then(pl.struct(name).struct.json_encode().str.strip_chars("{}"))
        for name in sorted(cells.columns)
    ]
    return cells.select(pl.lit("{") + pl.concat_str(pairs, separator=",", ignore_nulls=True) + "}").to_series()


def _keys(rows: pl.DataFrame) -> pl.Series:
    """Keys start with the day, so that events in order of time go to few pages of the keys' index."""
    days = rows["time"].dt.to_string("%Y%m%d")
    digests = content_keys(rows["customer_id"], rows["time"].dt.epoch("us"), rows["event_type"], rows["attributes"])
    return days + digests.str.slice(8)
