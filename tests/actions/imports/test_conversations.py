import json

import pytest

from csassist.errors import Refused
from csassist.models import Conversation

TURNS = [{"speaker": "customer", "text": "Hi"}]


def line(**fields):
    return json.dumps({"id": 1, "scenario": "refund", "turns": TURNS} | fields)


def test_an_unknown_scenario_is_created_and_reported(load):
    summary = load("conversations", line())

    assert Conversation.objects.values_list("external_id", "turns", "scenario__solution").get() == ("1", TURNS, "")
    assert "no solution yet" in str(summary)


def test_a_conversation_is_updated_but_for_absent_keys(load):
    load("conversations", line(customer_id="007"))
    load("conversations", line(scenario="hours"))

    assert Conversation.objects.values_list("scenario__key", "customer__external_id").get() == ("hours", "007")


def test_what_no_database_stores_is_dropped_from_turns(load):
    load("conversations", line(turns=[{"Speaker": "Agent", "text": "a\0b\ud800"}]))

    assert Conversation.objects.get().turns == [{"speaker": "agent", "text": "ab?"}]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "not an object"),
        (line(id=None), "id is empty"),
        (line(id=[2]), "id must be text"),
        (line(id=2, turns="Hi"), "turns must be a list"),
        (line(id=2, turns=[{"speaker": "bot", "text": "Hi"}]), "turn 1"),
    ],
)
def test_a_bad_line_is_refused_by_number(load, bad, cause):
    with pytest.raises(Refused, match=f"row 3: .*{cause}"):
        load("conversations", line(), "", bad)
