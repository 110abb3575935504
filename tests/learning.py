"""Small things for models to learn from."""

from datetime import UTC, datetime, timedelta
from itertools import product
from uuid import uuid4

from django.core.files.storage import default_storage
from django.utils import timezone

from csassist.models import Call, Case, Conversation, Customer, Event, Example, Label, Message, Question, Scenario

START = datetime(2025, 1, 6, tzinfo=UTC)
TOPICS = {"Billing": "invoice charge refund", "Roaming": "abroad travel network", "Delivery": "parcel courier late"}
OPENINGS = ["hello", "please help", "urgent", "good morning", "about my", "question on", "problem with"]


def texts_about(topic):
    return [f"{opening} {word}" for opening, word in product(OPENINGS, TOPICS[topic].split())]


def add_examples(name, texts):
    label = Label.objects.get_or_create(name=name)[0]
    Example.objects.bulk_create(Example(text=text, label=label, key=uuid4()) for text in texts)
    return label


def teach_mail():
    return {topic: add_examples(topic, texts_about(topic)) for topic in TOPICS}


def teach_scenarios():
    scenarios = {topic: Scenario.objects.create(key=topic.lower(), title=topic, solution="Help.") for topic in TOPICS}
    Conversation.objects.bulk_create(
        Conversation(external_id=text, scenario=scenario, turns=[{"speaker": "customer", "text": text}])
        for topic, scenario in scenarios.items()
        for text in texts_about(topic)
    )
    return scenarios


def teach_call_questions():
    """Each customer calls every third hour, about the page that they have just seen."""
    questions = [Question.objects.create(name=topic) for topic in TOPICS]
    customers = [Customer.objects.create(external_id=f"c{number}") for number in range(3)]
    for hour in range(45):
        customer, question, at = customers[hour % 3], questions[hour // 2 % 3], START + timedelta(hours=hour)
        add_event(customer, at - timedelta(minutes=5), page=question.name)
        Call.objects.create(call_id=f"past-{hour}", customer=customer, question=question, started_at=at)
    return customers


def add_event(customer, time, **attributes):
    return Event.objects.create(customer=customer, time=time, event_type="view", attributes=attributes, key=uuid4())


def waiting_case(text, *, subject="", at=START, **fields):
    case = Case.objects.create(subject=subject, opened_at=at, updated_at=at, scoring_asked_at=timezone.now(), **fields)
    add_message(case, text, subject=subject, at=at)
    return case


def add_message(case, reply, *, at, direction=Message.Direction.IN, **fields):
    return Message.objects.create(
        case=case, direction=direction, text=f"{reply}\n> quoted", reply=reply, at=at, **fields
    )


def damage(version):
    """Flip bytes in the middle, where only a checksum can notice."""
    with default_storage.open(version.archive, "r+b") as file:
        file.seek(file.size // 2)
        file.write(b"damaged!")
