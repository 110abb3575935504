from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csassist.business_hours import BusinessHours
from tests.desk import seeded

STOCKHOLM = ZoneInfo("Europe/Stockholm")
times = st.sampled_from(["00:00", "02:30", "03:00", "09:00", "17:00", "22:00"])
weeks = st.lists(st.just(()) | st.tuples(times, times), min_size=7, max_size=7).filter(any)


def test_a_holiday_and_a_weekend_do_not_count():
    hours = BusinessHours.parse([["09:00", "17:00"]] * 5 + [[], []], ["2025-03-10"], UTC)

    assert hours.add(datetime(2025, 3, 7, 16, tzinfo=UTC), 7200) == datetime(2025, 3, 11, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("day", "month", "opening", "length"),
    [(30, 3, ["00:00", "00:00"], 23), (26, 10, ["00:00", "00:00"], 25), (30, 3, ["02:30", "03:00"], 0)],
)
def test_a_day_when_the_clocks_change_has_its_true_length(day, month, opening, length):
    midnight = datetime(2025, month, day, tzinfo=STOCKHOLM)
    hours = BusinessHours.parse([opening] * 7, [], STOCKHOLM)

    assert hours.seconds_between(midnight, midnight + timedelta(days=1)) == length * 3600


@seeded
@given(weeks, st.integers(0, 14 * 24), st.integers(0, 100_000), st.integers(0, 100_000))
def test_adding_time_and_counting_it_agree(week, hour, first, second):
    hours = BusinessHours.parse(week, ["2025-03-31"], STOCKHOLM)
    start = datetime(2025, 3, 20, tzinfo=UTC) + timedelta(hours=hour)

    end = hours.add(hours.add(start, first), second)

    assert hours.seconds_between(start, end) == first + second
