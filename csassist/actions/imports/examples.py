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
from csassist.queries.datasets.texts import mail_text

COLUMNS = [
    Column("label", max_length=200),
    Column("text", required=False),
    Column("subject", required=False),
    Column("body", required=False),
]


def read(path: Path, spelling: Spelling) -> Table:
    table, faults = read_table(path, COLUMNS, spelling), Faults(path)
    if not table.present & {"text", "body"}:
        raise Refused(f"{path} has no column text, nor subject and body. Add it, or name yours with --map YOURS=text.")
    cells = table.rows.select("text", "subject", "body").fill_null("").iter_rows()
    texts = [text or mail_text(subject, body) for text, subject, body in cells]
    rows = table.rows.with_columns(text=pl.Series(texts, dtype=pl.String))
    faults.add_each(rows.filter(pl.col("text") == ""), lambda row: "the text is empty. Fill it in, or remove the row.")
    faults.refuse_if_any()
    return replace(table, rows=rows)


def store(table: Table, summary: Summary) -> None:
    labels, texts = table.rows["label"], table.rows["text"]
    rows = table.rows.select(
        "text",
        label_id=named_ids(Label, labels, summary).replace(Label.successors()),
        key=content_keys(labels.str.to_lowercase(), texts),
    )
    summary.added = write(Example, rows, advance=summary.advance)
    summary.note_unused(table)
