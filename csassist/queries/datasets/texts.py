"""The texts of the `mail` and `scenarios` models. Training and live scoring read a case in the same way."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from csassist.models import Case, Decision, Example, Family, Label, Message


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
    examples = Example.objects.filter(label__is_retired=False).order_by("pk")
    for text, label_id in examples.values_list("text", "label").iterator():
        yield Labelled(text, label_id, None)
    decisions = newest_decisions(Family.MAIL, "case").filter(label__is_retired=False)
    said = said_in(decisions.values_list("case", flat=True))
    for case_id, label_id in decisions.values_list("case", "label"):
        if case_id in said:
            yield Labelled(said[case_id][0].text, label_id, said[case_id][0].at)


def label_descriptions() -> dict[int, str]:
    return describe(Label.objects.values_list("pk", "name", "description"))


def describe(rows: Iterable[tuple[int, str, str]]) -> dict[int, str]:
    # Names often come from another system as identifiers, such as card_arrival.
    return {pk: f"{name.replace('_', ' ')}\n{description}".strip() for pk, name, description in rows}


def newest_decisions(family: Family, about: str) -> QuerySet[Decision]:
    """The decision that counts for each case or each call."""
    decisions = Decision.objects.filter(family=family)
    later = decisions.filter(**{about: OuterRef(about)}, pk__gt=OuterRef("pk"))
    newest = decisions.filter(~Exists(later), **{f"{about}__isnull": False})
    return newest.exclude(case__status=Case.Status.SPAM).order_by("pk")
