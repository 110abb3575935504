import pytest

from csassist.errors import Refused
from csassist.models import Scenario


def test_a_solution_is_updated_but_for_absent_columns(load):
    load("solutions", "scenario,title,solution,domain,kind", "refund,Refund,Old,Billing,Answer")
    load("solutions", "scenario,title,solution", "REFUND,Refund,New")

    assert Scenario.objects.values_list("key", "solution", "domain", "kind").get() == (
        "refund",
        "New",
        "Billing",
        "answer",
    )


def test_a_solution_of_no_kind_is_internal(load):
    load("solutions", "scenario,title,solution,kind", "refund,Refund,Do it,")

    assert Scenario.objects.get().kind == Scenario.Kind.STEPS


def test_an_unknown_kind_is_refused(load):
    with pytest.raises(Refused, match="row 2: kind 'reply' is not one of: answer, steps, manual"):
        load("solutions", "scenario,title,solution,kind", "refund,Refund,Do it,reply")
