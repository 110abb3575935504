"""The `scenarios` family."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from csassist.connectors.tables import Column, Table
from csassist.ml.text import TextExample, conversation_examples
from csassist.models import Scenario
from csassist.pipelines.families.text import TextClassifier
from csassist.queries.datasets import texts


class Scenarios(TextClassifier):
    choices = Scenario
    name_field = "key"
    columns = [Column("text", may_be_empty=True)]
    answer_column = "scenario"
    # An agent picks from three suggestions, so a wrong first one costs less than a misrouted mail.
    precision = 0.85

    def examples(self) -> Iterator[TextExample]:
        for chat in texts.conversations():
            turns = [(turn["speaker"], turn["text"]) for turn in chat.turns]
            time = chat.started_at.timestamp() if chat.started_at else None
            yield from conversation_examples(turns, str(chat.scenario_id), str(chat.pk), time)
        for text, scenario_id, at in texts.decided_scenarios():
            yield TextExample(text, str(scenario_id), time=at.timestamp() if at else None)

    def descriptions(self) -> dict[int, str]:
        return texts.scenario_descriptions()

    def asks_in(self, path: Path, table: Table) -> pl.DataFrame:
        return table.rows.select(pl.col("text").fill_null(""))
