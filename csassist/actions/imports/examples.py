from dataclasses import replace
from pathlib import Path

import polars as pl

from csassist.actions.imports.bulk import write
from csassist.actions.imports.identity import content_keys
from csassist.actions.imports.references import named_ids
from csassist.actions.imports.summary import Summary
from csassist.connectors.tables import Column, Spelling, Table, read_table
from csassist.connectors.tables.faults import Faults
from csassist.errors import Refused
from csassist.models import Example, Label

COLUMNS = [
    Column("label", max_length=200),
    Column("text", required=False),
    Column("subject", required=False),
    Column("body", required=False),
]


def read(path: Path, spelling: Spelling) -> Table:
    table, faults = read_table(path, COLUMNS, spelling), Faults(path)
    if table.present == {"label"}:
        raise Refused(f"{path} has no column text, nor subject and body. Add it, or name yours with --map YOURS=text.")
    body = pl.coalesce("text", "body")
    rows = table.rows.with_columns(text=pl.concat_str("subject", body, separator="\n", ignore_nulls=True))
    faults.add_each(rows.filter(pl.col("text") == ""), lambda row: "the text is empty. Fill it in, or remove the row.")
    faults.refuse_if_any()
    return replace(table, rows=rows)


def store(table: Table, summary: Summary) -> None:
    labels, texts = table.rows["label"], table.rows["text"]
    rows = table.rows.select(
        "text", label_id=named_ids(Label, labels, summary), key=content_keys(labels.str.to_lowercase(), texts)
    )
    summary.added = write(Example, rows, advance=summary.advance)
    summary.note_unused(table)
