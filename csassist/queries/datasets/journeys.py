"""Events and wrapped-up calls, as the frames that the `call-questions` model reads.

Frames are in order of time and then id, so that ties fall the same way however the rows were fetched. Times are epoch
microseconds.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, TypeVar

import polars as pl
from django.db.models import F, QuerySet, TextField, Window
from django.db.models.functions import Cast, RowNumber

from csassist.models import Call, Customer, Event

Item = TypeVar("Item")

ROWS_AT_ONCE = 50_000
CUSTOMERS_AT_ONCE = 500


def all_events() -> pl.DataFrame:
    return _events([Event.objects.all()])


def all_wrap_ups() -> pl.DataFrame:
    return _wrap_ups([Call.objects.filter(question__isnull=False)])


def events_around(
    customers: Sequence[int], start: datetime, end: datetime, *, of_each: int, of_anyone: int
) -> pl.DataFrame:
    """Enough to look back from any moment between `start` and `end`, by these numbers of events."""
    before = Event.objects.filter(time__lt=start)
    between = Event.objects.filter(time__gte=start, time__lt=end)
    centre = before.order_by("-time", "-pk")[:of_anyone]
    return _events([between, centre, *_last_of_each(customers, before, "time", of_each)])


def wrap_ups_around(
    customers: Sequence[int], start: datetime, end: datetime, *, of_each: int, questions: Sequence[str]
) -> pl.DataFrame:
    """The same for calls, counting only those with one of these questions."""
    calls = Call.objects.filter(question__in=[int(key) for key in questions])
    before = calls.filter(started_at__lt=start)
    between = calls.filter(started_at__gte=start, started_at__lt=end)
    return _wrap_ups([between, *_last_of_each(customers, before, "started_at", of_each)])


def customer_ids(external_ids: Iterable[str]) -> dict[str | None, int]:
    found: dict[str | None, int] = {}
    for some in _chunks(external_ids, CUSTOMERS_AT_ONCE):
        found.update(Customer.objects.filter(external_id__in=some).values_list("external_id", "pk"))
    return found


def _last_of_each(customers: Sequence[int], rows: QuerySet[Any], time: str, count: int) -> list[QuerySet[Any]]:
    newest_first = (f"-{time}", "-pk")
    # A limit stops early in the index, where a window reads a customer's whole history.
    if len(customers) == 1:
        return [rows.filter(customer=customers[0]).order_by(*newest_first)[:count]]
    placed = rows.alias(place=Window(RowNumber(), partition_by=F("customer"), order_by=newest_first))
    return [placed.filter(customer__in=some, place__lte=count) for some in _chunks(customers, CUSTOMERS_AT_ONCE)]


def _events(parts: Iterable[QuerySet[Event]]) -> pl.DataFrame:
    return _frame(parts, time="time", event_type="event_type", attributes="attributes")


def _wrap_ups(parts: Iterable[QuerySet[Call]]) -> pl.DataFrame:
    return _frame(parts, time="started_at", question="question")


def _frame(parts: Iterable[QuerySet[Any]], **fields: str) -> pl.DataFrame:
    """The fields come as text: polars parses times and JSON far faster than Python builds their objects."""
    schema = pl.Schema({"id": pl.Int64(), "customer": pl.Int64(), **dict.fromkeys(fields, pl.String())})
    texts = [Cast(field, TextField()) for field in fields.values()]
    rows = (row for part in parts for row in part.values_list("pk", "customer", *texts).iterator(ROWS_AT_ONCE))
    time = pl.col("time").str.strip_suffix("+00").str.to_datetime("%Y-%m-%d %H:%M:%S%.f").dt.epoch("us")
    frames = [pl.DataFrame(some, schema, orient="row").with_columns(time) for some in _chunks(rows, ROWS_AT_ONCE)]
    frame = pl.concat(frames or [pl.DataFrame(schema=schema).with_columns(time)])
    return frame.sort("time", "id").filter(pl.col("id").is_first_distinct()).drop("id")


def _chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk
