"""Filing a mail that has been read: on the case that it continues, or on a new one."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.utils import timezone

from csassist.actions import clock, routing
from csassist.actions.changes import announce, can_follow, changing, set_status
from csassist.actions.customers import customer_at
from csassist.actions.delivery import note_answer, note_bounce
from csassist.actions.merging import absorb
from csassist.actions.messages import message_from, preview_of, store
from csassist.connectors.mail.parse import Mail
from csassist.models import Case, DeletedMail, Family, Mailbox, Message, ModelVersion, Site, ThreadLink
from csassist.queries.correspondents import real_sender
from csassist.queries.routing import Router
from csassist.queries.threads import Relatives, find_relatives


class Outcome(StrEnum):
    STORED = "stored"
    DUPLICATE = "duplicate"
    SET_ASIDE = "set aside"


@dataclass(frozen=True)
class Arrival:
    """A raw message, and what its way in knows about it."""

    raw: bytes
    origin: str
    mailbox: Mailbox | None = None
    received_at: datetime | None = None
    """When the mail server got it. Without this, the Date header is believed."""
    is_history: bool = False
    is_sent: bool = False
    """It was found in a Sent folder."""


@dataclass(frozen=True)
class Receipt:
    outcome: Outcome
    case_id: int | None = None
    reason: str = ""


class Filer:
    """Lasts for one transaction, in which it holds the site's lock, so that two pollers cannot split a thread."""

    def __init__(self) -> None:
        self.site = Site.lock()
        self.hours = self.site.hours
        self.router = Router()
        self.mailboxes = {mailbox.address: mailbox for mailbox in Mailbox.objects.all()}
        self.ours = set(self.mailboxes)
        self.has_model = ModelVersion.objects.filter(family=Family.MAIL, in_service=True).exists()

    def file(self, mail: Mail, arrival: Arrival) -> Receipt:
        if receipt := self._seen_before(mail):
            return receipt
        message = self._message(mail, arrival)
        relatives = find_relatives(message, self.ours)
        case, follows = self._case_to_join(message, relatives, arrival)
        if case is None:
            case = self._open_case(message, arrival, follows)
        else:
            self._join(case.pk, message, relatives, arrival)
            if mail.failure and relatives.parent:
                note_bounce(relatives.parent, mail.failure)
        return Receipt(Outcome.STORED, case.pk)

    def _seen_before(self, mail: Mail) -> Receipt | None:
        copies = list(Message.objects.filter(fingerprint=mail.fingerprint).values_list("case", flat=True))
        deleted = [mail.fingerprint]
        if mail.sender.email in self.ours and mail.message_id:
            # What we sent comes back through Sent folders and lists, often rewritten. Its id is ours and unique.
            key = ThreadLink.key_of(mail.message_id)
            sent = Message.objects.filter(links__key=key, links__is_own=True).exclude(delivery="")
            copies += sent.values_list("case", flat=True)
            deleted.append(key.hex)
        if copies or DeletedMail.objects.filter(pk__in=deleted).exists():
            return Receipt(Outcome.DUPLICATE, copies[0] if copies else None)
        return None

    def _message(self, mail: Mail, arrival: Arrival) -> Message:
        message, now = message_from(mail), timezone.now()
        message.at = min(arrival.received_at or mail.date or now, now)
        recipients = [*message.to, *message.cc, *message.delivered_to]
        message.mailbox = next(filter(None, map(self.mailboxes.get, recipients)), arrival.mailbox)
        sender = real_sender(mail, self.site, self.ours)
        if arrival.is_sent or (sender.email in self.ours and message.to and self.ours.isdisjoint(message.to)):
            message.direction = Message.Direction.OUT
        else:
            message.direction = Message.Direction.IN
            if sender != mail.sender:
                message.sender_name, message.sender_email, message.via = sender.name, sender.email, mail.sender.email
        return message

    def _case_to_join(
        self, message: Message, relatives: Relatives, arrival: Arrival
    ) -> tuple[Case | None, Case | None]:
        """The case to join, or else the long-closed one that a new case follows."""
        relative = relatives.parent or next(iter(relatives.others), None)
        if relative is None:
            return None, None
        case = relative.case
        if arrival.is_history or not _needs_a_person(message) or _is_third_party(message, relatives, case):
            return case, None
        while case.status == Case.Status.CLOSED and self._closed_long_before(case, message):
            later = case.follow_ups.filter(merged_into=None, customer_email=message.sender_email).last()
            if later is None or later.pk < case.pk:
                return None, case
            case = later
        return case, None

    def _closed_long_before(self, case: Case, message: Message) -> bool:
        return bool(case.closed_at and message.at - case.closed_at > timedelta(days=self.site.reopen_days))

    def _open_case(self, message: Message, arrival: Arrival, follows: Case | None) -> Case:
        is_incoming = message.direction == Message.Direction.IN
        email = message.sender_email if is_incoming else next(iter(message.to), "")
        case = Case(
            subject=message.subject,
            preview=preview_of(message),
            customer=customer_at(email, message.sender_name if is_incoming else "")
            if message.kind == "human"
            else None,
            customer_email=email,
            mailbox=message.mailbox,
            follows=follows,
            opened_at=message.at,
            updated_at=message.at,
        )
        if _needs_a_person(message):
            case.scoring_asked_at = timezone.now()
        if _needs_a_person(message) and not arrival.is_history:
            clock.start(case, message.at)
        else:
            set_status(case, Case.Status.CLOSED, message.at)
        placement = self.router.place(case, message if _needs_a_person(message) else None, None)
        if placement.rule_id or not (self.has_model and case.scoring_asked_at):
            routing.place(case, placement, self.router, self.hours)
        case.save()
        store(message, case, arrival.raw)
        if case.is_active:
            announce(case)
        return case

    def _join(self, case_id: int, message: Message, relatives: Relatives, arrival: Arrival) -> None:
        with changing(case_id, by=None) as case:
            if arrival.is_history and _answers_as_the_desk(message, relatives.parent):
                message.direction = Message.Direction.OUT
            message.with_third_party = _is_third_party(message, relatives, case)
            store(message, case, arrival.raw)
            if message.kind != Message.Kind.HUMAN:
                return
            if message.at < case.opened_at and _needs_a_person(message) and not message.with_third_party:
                self._begin_with(case, message)
            if message.direction == Message.Direction.OUT:
                note_answer(case, message)
            elif not arrival.is_history and case.status != Case.Status.SPAM:
                self._wake(case, message)
            if message.at >= case.updated_at:
                case.updated_at, case.preview = message.at, preview_of(message)
            if arrival.is_history and case.closed_at:
                case.closed_at = max(case.closed_at, message.at)
            for other_id in {other.case_id for other in relatives.others} - {case.pk}:
                self._rejoin(other_id, case)

    def _begin_with(self, case: Case, message: Message) -> None:
        """The thread's true first mail has come after its answers."""
        case.subject, case.opened_at, case.scoring_asked_at = message.subject, message.at, timezone.now()
        if not case.messages.exclude(delivery="").exists():
            case.customer = customer_at(message.sender_email, message.sender_name)
            case.customer_email = message.sender_email

    def _wake(self, case: Case, message: Message) -> None:
        if not message.with_third_party:
            if case.status == Case.Status.CLOSED:
                clock.stop(case)
            clock.start(case, message.at)
            case.scoring_asked_at = timezone.now()
        set_status(case, Case.Status.OPEN)
        if case.assignee and (case.assignee.is_away or not can_follow(case)):
            case.assignee = None

    def _rejoin(self, other_id: int, case: Case) -> None:
        """A late mail can be the missing link between two cases. One that nobody has worked on joins the other."""
        with changing(other_id, by=None) as other:
            if not (other.assignee_id or other.follows_id or case.follows_id or other.source == Case.Source.PERSON):
                absorb(other, into=case)


def _needs_a_person(message: Message) -> bool:
    return message.direction == Message.Direction.IN and message.kind == Message.Kind.HUMAN


def _is_third_party(message: Message, relatives: Relatives, case: Case) -> bool:
    if message.direction == Message.Direction.OUT:
        return case.customer_email not in message.addresses
    parent = relatives.parent
    return bool(parent and parent.with_third_party and message.sender_email != case.customer_email)


def _answers_as_the_desk(message: Message, parent: Message | None) -> bool:
    """An archive holds both sides, and may come from an address that is no mailbox here."""
    return bool(parent and parent.direction == Message.Direction.IN and parent.to == [message.sender_email])
