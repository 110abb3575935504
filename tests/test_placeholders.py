import pytest
from hypothesis import given
from hypothesis import strategies as st

from csassist.models import Case, Customer, User
from csassist.placeholders import fill
from tests.desk import seeded

CUSTOMER = Customer(name="Berg, Anna", attributes={"Price-Plan": "Gold", "age": 0, "city": None})


def filled(text, subject=""):
    return fill(text, agent=User(name="Eva Lind"), customer=CUSTOMER, case=Case(pk=7, subject=subject))


def test_known_values_are_filled_in():
    text = "{{customer.first_name}} {{ Customer.price-plan }} {{customer.age}} {{agent.first_name}} {{case.id}}"

    assert filled(text) == "Anna Gold 0 Eva 7"


@pytest.mark.parametrize("name", ["customer.city", "customer.id", "agent.password", "case.subject.upper", "7*7"])
def test_anything_else_stays_as_written(name):
    assert filled("{{" + name + "}}") == "{{" + name + "}}"


def test_an_address_is_nobodys_first_name():
    assert fill("{{customer.first_name}}", agent=User(), customer=Customer(name="a@example.com")).startswith("{{")


@seeded
@given(st.lists(st.sampled_from(["{{", "}}", "agent.name", r"\1", "\\", "%s", " "]) | st.text(), min_size=1))
def test_a_value_is_put_in_as_plain_text(pieces):
    subject = "".join(pieces) + "."

    assert filled("<{{case.subject}}>", subject) == f"<{subject}>"
