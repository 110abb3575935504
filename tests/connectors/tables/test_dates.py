from contextlib import suppress
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from csassist.connectors.tables import Spelling
from csassist.connectors.tables.dates import parse_date, parse_time

quick = settings(derandomize=True, database=None, deadline=None)
FORMATS = {
    "%Y-%m-%dT%H:%M:%SZ": None,
    "%Y/%m/%d %H.%M.%S": None,
    "%d/%m/%Y %H:%M:%S": "dmy",
    "%m/%d/%y %I:%M:%S %p": "mdy",
    "%d.%m.%Y, %H:%M:%S": "mdy",
    "%a, %d %b %Y %H:%M:%S +0000": "mdy",
    "%B %d, %Y at %I:%M:%S%p": "dmy",
}


@quick
@given(st.integers(0, 2**31), st.sampled_from(list(FORMATS)))
def test_a_time_is_read_as_it_was_written(seconds, form):
    time = datetime.fromtimestamp(seconds, UTC)

    assert parse_time(time.strftime(form), Spelling(date_order=FORMATS[form])) == time


@quick
@given(st.text("0123456789-/.:, Tapmz+", max_size=25))
def test_any_text_is_a_time_or_a_value_error(cell):
    with suppress(ValueError):
        assert parse_time(cell, Spelling()).tzinfo is UTC


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-24 15:00",
        "24th March 2026 3pm",
        "2026-03-24 09:00 -05:00",
        "2026-03-24 14:00 UTC",
        "1774360800",
        "46105.625",
    ],
)
def test_a_time_is_in_the_given_zone_unless_it_has_its_own(cell):
    assert parse_time(cell, Spelling(ZoneInfo("Europe/Stockholm"))) == datetime(2026, 3, 24, 14, tzinfo=UTC)


@pytest.mark.parametrize("cell", ["2026-02-30", "14:30", "2026", "0001-01-01", "2026-03-24 14:00 CST", "1/2/345"])
def test_what_is_no_certain_time_is_not_guessed(cell):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_time(cell, Spelling())


def test_a_date_stays_the_day_that_was_written():
    assert parse_date("2026-03-24T00:30+02:00", Spelling()) == date(2026, 3, 24)
