"""What becomes of a message that we send. Only one that a mail server has taken counts as a response."""

from django.db import transaction
from django.utils import timezone

from csassist import jobs
from csassist.actions import clock
from csassist.actions.changes import changing, set_status
from csassist.errors import Refused
from csassist.models import AuditEntry, Case, Message, User


def _case_of(message_id: int) -> int:
    """Read afresh, as a merge or split may have moved the message while it was on its way."""
    return Message.objects.values_list("case", flat=True).get(pk=message_id)


def mark_sent(message_id: int, *, refused: str = "") -> None:
    """`refused` names copies that the server would not take, though it took the main recipient."""
    with changing(_case_of(message_id), by=None) as case:
        Message.objects.filter(pk=message_id).update(delivery=Message.Delivery.SENT, failure=refused, send_after=None)
        note_answer(case, Message.objects.get(pk=message_id))


def mark_failed(message_id: int, reason: str) -> None:
    """The case comes back, with its clock still running, since nobody has been answered."""
    with changing(_case_of(message_id), by=None) as case:
        Message.objects.filter(pk=message_id).update(delivery=Message.Delivery.FAILED, failure=reason, send_after=None)
        if case.status != Case.Status.SPAM:
            set_status(case, Case.Status.OPEN)


def note_answer(case: Case, answer: Message) -> None:
    """Stop the clock, or move it on to what the customer has written since."""
    if answer.with_third_party or not case.unanswered_since or case.unanswered_since > answer.at:
        return
    clock.stop(case)
    incoming = case.messages.filter(direction=Message.Direction.IN, kind=Message.Kind.HUMAN, with_third_party=False)
    if later := incoming.filter(at__gt=answer.at).first():
        clock.start(case, later.at)
        if case.status == Case.Status.SNOOZED:
            clock.pause(case, timezone.now())
    elif case.status == Case.Status.OPEN and not answer.delivery:  # Someone answered from another mail program.
        set_status(case, Case.Status.WAITING)


def note_bounce(sent: Message, reason: str) -> None:
    if sent.delivery in (Message.Delivery.SENT, Message.Delivery.SENDING):
        Message.objects.filter(pk=sent.pk).update(delivery=Message.Delivery.FAILED, failure=reason)


@transaction.atomic
def retry_message(message_id: int, *, by: User) -> None:
    with changing(_case_of(message_id), by=by) as case:
        message = _unsent(message_id, Message.Delivery.FAILED)
        message.delivery, message.failure, message.attempts = Message.Delivery.QUEUED, "", 0
        message.send_after = timezone.now()
        message.save()
        if case.status == Case.Status.OPEN and case.messages.filter(kind=Message.Kind.HUMAN).last() == message:
            set_status(case, Case.Status.OPEN if message.with_third_party else Case.Status.WAITING)
        AuditEntry.record("case.retried", case, by=by)
        jobs.enqueue("mail.send_outbox")


@transaction.atomic
def cancel_message(message_id: int, *, by: User) -> None:
    with changing(_case_of(message_id), by=by) as case:
        message = _unsent(message_id, Message.Delivery.FAILED, Message.Delivery.QUEUED)
        if message.delivery == Message.Delivery.QUEUED:
            set_status(case, Case.Status.OPEN)
        message.delivery, message.send_after = Message.Delivery.CANCELLED, None
        message.save()
        AuditEntry.record("case.cancelled", case, by=by)


def _unsent(message_id: int, *states: Message.Delivery) -> Message:
    message = Message.objects.select_for_update().get(pk=message_id)
    if message.delivery not in states:
        raise Refused(f"That message is already {message.get_delivery_display().lower() or 'delivered'}.")
    return message
