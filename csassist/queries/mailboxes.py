"""How the mailboxes are doing. It is worked out on asking, so that it is true even when no worker runs."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from django.db.models import Count, Min, Q
from django.utils import timezone
from django.utils.timesince import timesince

from csassist.models import Folder, Mailbox, Message, Site

PATIENCE = timedelta(minutes=5)


@dataclass(frozen=True)
class Trouble:
    mailbox: Mailbox
    kind: Literal["down", "quiet"]
    text: str


@dataclass(frozen=True)
class Report:
    mailbox: Mailbox
    trouble: Trouble | None
    history: list[Folder]
    """The folders whose history is not all in."""
    waiting: int
    oldest_waiting: datetime | None
    failed: int


def troubles() -> list[Trouble]:
    return list(filter(None, map(_trouble, Mailbox.objects.select_related("intake"))))


def reports() -> list[Report]:
    return [_report(mailbox) for mailbox in Mailbox.objects.select_related("intake")]


def _trouble(mailbox: Mailbox) -> Trouble | None:
    if not mailbox.imap_host:
        return None
    state, now = mailbox.intake, timezone.now()
    if state.failing_since and (state.needs_admin or now - state.failing_since > PATIENCE):
        return Trouble(mailbox, "down", f"Fetching from {mailbox} fails. {state.error}")
    fetched_at = max(filter(None, [state.fetched_at, state.watched_since]))
    if now - fetched_at > PATIENCE:
        advice = state.error or "Check that the mail worker and the schedule are running."
        return Trouble(mailbox, "down", f"{mailbox} has not been fetched for {timesince(fetched_at)}. {advice}")
    mail_at = max(filter(None, [state.mail_at, state.watched_since]))
    if mailbox.quiet_hours and Site.get().hours.add(mail_at, mailbox.quiet_hours * 3600) < now:
        advice = "Check that mail still reaches the chosen folders."
        return Trouble(mailbox, "quiet", f"No mail has come to {mailbox} for {timesince(mail_at)}. {advice}")
    return None


def _report(mailbox: Mailbox) -> Report:
    waiting, failed = (
        Q(delivery__in=[Message.Delivery.QUEUED, Message.Delivery.SENDING]),
        Q(delivery=Message.Delivery.FAILED),
    )
    outbox = mailbox.messages.filter(waiting | failed).aggregate(
        waiting=Count("pk", filter=waiting), oldest_waiting=Min("at", filter=waiting), failed=Count("pk", filter=failed)
    )
    history = list(mailbox.cursors.exclude(history_left=0).order_by("pk"))
    return Report(mailbox, _trouble(mailbox), history, **outbox)
