from datetime import timedelta

import pytest

from csassist.models import Call, Case, Decision, Family, Label, Message, Scenario
from csassist.queries.datasets import scenarios, texts
from tests.learning import START, add_examples, add_message, waiting_case

pytestmark = pytest.mark.usefixtures("db")

HOUR = timedelta(hours=1)


def decide(case, name):
    return Decision.objects.create(family=Family.MAIL, case=case, label=Label.objects.get_or_create(name=name)[0]).label


def choose(**fields):
    scenario = Scenario.objects.get_or_create(key="refund", title="Refund")[0]
    Decision.objects.create(family=Family.SCENARIOS, scenario=scenario, **fields)


def test_mail_learns_from_examples_and_the_newest_decision_on_the_first_message():
    billing = add_examples("Billing", ["An example"])
    case = waiting_case("No signal", subject="Abroad")
    add_message(case, "Out of office", at=START - HOUR, kind=Message.Kind.AUTO_REPLY)
    add_message(case, "Any news?", at=START + HOUR)
    decide(case, "Billing")
    roaming = decide(case, "Roaming")

    assert list(texts.labelled_mail()) == [("An example", billing.pk, None), ("Abroad\nNo signal", roaming.pk, START)]


def test_mail_does_not_learn_from_a_label_that_nobody_confirmed():
    waiting_case("No signal", label=Label.objects.create(name="Roaming"), source=Case.Source.MODEL)

    assert list(texts.labelled_mail()) == []


def test_mail_does_not_learn_from_spam():
    decide(waiting_case("Cheap watches", status=Case.Status.SPAM), "Billing")

    assert list(texts.labelled_mail()) == []


def test_a_scenario_is_learnt_from_what_the_customer_had_said_when_it_was_chosen():
    case = waiting_case("Charged twice", subject="Bill")
    add_message(case, "Which order?", at=START + HOUR, direction=Message.Direction.OUT)
    add_message(case, "The courier says no", at=START + HOUR, with_third_party=True)
    add_message(case, "Order 12", subject="Re: Bill", at=START + 2 * HOUR)
    add_message(case, "Thanks for the refund", at=START + 4 * HOUR)
    choose(case=case, created_at=START + 3 * HOUR)

    assert [choice.ask.text for choice in scenarios.choices()] == ["Bill\nCharged twice\nOrder 12"]


def test_a_scenario_is_learnt_from_the_notes_of_calls_that_have_some():
    for number, notes in enumerate(["Wants money back", ""]):
        choose(call=Call.objects.create(call_id=str(number), started_at=START, notes=notes))

    assert [choice.ask.text for choice in scenarios.choices()] == ["Wants money back"]


@pytest.mark.parametrize(("assigned_at", "is_known"), [(START - HOUR, True), (START + HOUR, False)])
def test_a_cases_agent_counts_only_if_they_had_it_when_the_customer_wrote(agent, assigned_at, is_known):
    choose(case=waiting_case("Charged twice", assignee=agent, assigned_at=assigned_at))

    assert [choice.ask.agent for choice in scenarios.choices()] == [agent.pk if is_known else None]


def test_a_label_is_described_by_its_name_in_words_and_its_description():
    label = Label.objects.create(name="card_arrival", description="Where is my card?")

    assert texts.label_descriptions()[label.pk] == "card arrival\nWhere is my card?"
