import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csassist.connectors.phone import normal_number
from tests.desk import seeded


@pytest.mark.parametrize("typed", ["020 7946 0123", "+44 (0)20 7946-0123", "442079460123", "0044 20 7946 0123"])
def test_every_spelling_gives_one_number(typed):
    assert normal_number(typed, "GB") == "+442079460123"


@pytest.mark.parametrize("typed", ["anonymous", "", "0000000", "+"])
def test_a_withheld_number_is_empty(typed):
    assert normal_number(typed, "GB") == ""


@seeded
@given(st.text("0123456789 +-()x#٣", max_size=20) | st.text(), st.sampled_from(["", "GB", "US"]))
def test_any_text_gives_digits_that_normalise_to_themselves(typed, region):
    number = normal_number(typed, region)

    assert re.fullmatch(r"\+?[0-9]*", number)
    assert normal_number(number, region) == number
