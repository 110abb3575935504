"""Reading a case's messages."""

from collections.abc import Iterable

from django.db.models import Max, QuerySet
from django.utils import timezone

from csassist.connectors.mail.parse import Mail, read_mail
from csassist.models import AuditEntry, Case, Draft, Mailbox, Message, Original, User, Viewing


def customer_thread(case: Case) -> QuerySet[Message]:
    """What the customer has seen: no notes, machine mail, third parties or replies that never left."""
    seen = case.messages.filter(kind=Message.Kind.HUMAN, with_third_party=False)
    unsent = [Message.Delivery.FAILED, Message.Delivery.CANCELLED]
    return seen.exclude(direction=Message.Direction.NOTE).exclude(delivery__in=unsent)


def responses(case: Case) -> QuerySet[Message]:
    """Our messages that have left for the customer."""
    return customer_thread(case).filter(direction=Message.Direction.OUT, delivery__in=["", Message.Delivery.SENT])


def timeline(case: Case) -> list[Message | AuditEntry]:
    steps = AuditEntry.objects.filter(subject_type="case", subject_id=case.pk).select_related("by")
    items: list[Message | AuditEntry] = [*case.messages.select_related("author"), *steps]
    return sorted(items, key=lambda item: item.at)


def other_viewers(case: Case, user: User) -> list[User]:
    recent = case.viewings.filter(at__gt=timezone.now() - Viewing.LASTS).exclude(user=user)
    return [viewing.user for viewing in recent.select_related("user")]


def original_of(message: Message) -> Mail:
    return read_mail(bytes(Original.objects.get(message=message).raw))


def transcript(messages: Iterable[Message]) -> str:
    return "\n\n".join(
        f"{message.sender_name} <{message.sender_email}>, {timezone.localtime(message.at):%d %b %Y %H:%M}:\n".lstrip()
        + "\n".join(f"> {line}" for line in message.reply.splitlines())
        for message in messages
    )


def newest_message_id(case: Case) -> int:
    return case.messages.aggregate(newest=Max("pk", default=0))["newest"]


def draft_for(case: Case, user: User, mode: str | None = None) -> Draft:
    """What the user was writing, or a new draft addressed as their mail program's "reply to all" would."""
    drafts = case.drafts.filter(author=user).order_by("pk")
    if saved := (drafts.filter(mode=mode) if mode else drafts.exclude(text="")).last():
        if not saved.text:
            saved.seen_message = newest_message_id(case)
        return saved
    if mode is None:
        return draft_for(case, user, Draft.Mode.REPLY)
    draft = Draft(case=case, author=user, mode=mode, seen_message=newest_message_id(case))
    if mode == Draft.Mode.REPLY:
        draft.to, draft.cc = case.customer_email, ", ".join(_others_in_thread(case))
    return draft


def _others_in_thread(case: Case) -> list[str]:
    last = customer_thread(case).defer("text", "reply").last()
    if last is None or last.via:
        return []
    ours = {*Mailbox.objects.values_list("address", flat=True), *last.delivered_to}
    # Mail that reached us by an alias names the alias in To, so from others' mail only Cc is safe to copy.
    people = [last.sender_email, *last.cc] if last.direction == Message.Direction.IN else last.cc
    if last.direction == Message.Direction.IN and ours.intersection(last.to + last.cc):
        people += last.to
    return [address for address in dict.fromkeys(people) if address not in {"", case.customer_email, *ours}]
