"""The texts of the `mail` and `scenarios` models. Training and live scoring read a case in the same way."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from csassist.models import Case, Conversation, Decision, Example, Family, Label, Message, Scenario


class Said(NamedTuple):
    """One message from a customer. The first of a case has its subject too."""

    text: str
    at: datetime


class Labelled(NamedTuple):
    text: str
    label_id: int
    at: datetime | None


def mail_text(subject: str, body: str) -> str:
    return f"{subject}\n{body}".strip()


def customer_messages() -> QuerySet[Message]:
    return Message.objects.filter(direction=Message.Direction.IN, kind=Message.Kind.HUMAN, with_third_party=False)


def said_in(case_ids: Iterable[int] | QuerySet[Decision, int]) -> dict[int, list[Said]]:
    """What the customer wrote in each case, oldest first. A case in which they wrote nothing is left out."""
    messages = customer_messages().filter(case__in=case_ids)
    said: dict[int, list[Said]] = {}
    for case_id, subject, reply, at in messages.values_list("case", "subject", "reply", "at").iterator():
        text = reply if case_id in said else mail_text(subject, reply)
        said.setdefault(case_id, []).append(Said(text, at))
    return said


def story(said: Iterable[Said]) -> str:
    return "\n".join(message.text for message in said)


def labelled_mail() -> Iterator[Labelled]:
    for text, label_id in Example.objects.order_by("pk").values_list("text", "label").iterator():
        yield Labelled(text, label_id, None)
    decisions = _newest_decisions(Family.MAIL, "case").filter(label__isnull=False)
    said = said_in(decisions.values_list("case", flat=True))
    for case_id, label_id in decisions.values_list("case", "label"):
        if case_id in said:
            yield Labelled(said[case_id][0].text, label_id, said[case_id][0].at)


def decided_scenarios() -> Iterator[Labelled]:
    """What an agent had before them when they chose a scenario: a case's messages so far, or a call's notes."""
    on_cases = _newest_decisions(Family.SCENARIOS, "case").filter(scenario__isnull=False)
    said = said_in(on_cases.values_list("case", flat=True))
    for case_id, scenario_id, at in on_cases.values_list("case", "scenario", "created_at"):
        if text := story(message for message in said.get(case_id, []) if message.at <= at):
            yield Labelled(text, scenario_id, at)
    on_calls = _newest_decisions(Family.SCENARIOS, "call").filter(scenario__isnull=False).exclude(call__notes="")
    yield from map(Labelled._make, on_calls.values_list("call__notes", "scenario", "created_at"))


def conversations() -> Iterator[Conversation]:
    return Conversation.objects.order_by("pk").iterator()


def label_descriptions() -> dict[int, str]:
    return _describe(Label.objects.values_list("pk", "name", "description"))


def scenario_descriptions() -> dict[int, str]:
    return _describe(Scenario.objects.values_list("pk", "title", "description"))


def _describe(rows: Iterable[tuple[int, str, str]]) -> dict[int, str]:
    # Names often come from another system as identifiers, such as card_arrival.
    return {pk: f"{name.replace('_', ' ')}\n{description}".strip() for pk, name, description in rows}


def _newest_decisions(family: Family, about: str) -> QuerySet[Decision]:
    """The decision that counts for each case or each call."""
    decisions = Decision.objects.filter(family=family)
    later = decisions.filter(**{about: OuterRef(about)}, pk__gt=OuterRef("pk"))
    newest = decisions.filter(~Exists(later), **{f"{about}__isnull": False})
    return newest.exclude(case__status=Case.Status.SPAM).order_by("pk")
