from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from csassist.connectors.tables import Spelling
from csassist.connectors.tables.numbers import parse_count, parse_number, parse_seconds

quick = settings(derandomize=True, database=None, deadline=None)


@quick
@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "\u202f,", "'."]))
def test_a_number_is_read_as_it_was_written(cents, marks):
    cell = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))

    assert parse_number(cell, Spelling(decimal="comma" if marks[1] == "," else "point")) == cents / 100


@quick
@given(st.text("0123456789-.:, ehmsd", max_size=15))
def test_any_text_is_a_duration_or_a_value_error(cell):
    with suppress(ValueError):
        assert parse_seconds(cell, Spelling()) >= 0


@pytest.mark.parametrize("cell", ["3690", "61:30", "1:01:30", "1h 1m 30s", "61.5 min", "PT1H1M30S", "0 days 01:01:30"])
def test_durations_are_read_in_their_usual_spellings(cell):
    assert parse_seconds(cell, Spelling()) == 3690


@pytest.mark.parametrize("cell", ["-1", "1.5", "1,5", "inf", "1e400", "3000000000", "."])
def test_a_count_is_whole_and_fits_the_database(cell):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_count(cell, Spelling())
