"""Trying a mailbox's settings, and putting new ones into effect."""

from dataclasses import dataclass, field

from django.utils import timezone

from csassist import jobs
from csassist.actions.mailboxes.credentials import imap_account, smtp_account
from csassist.connectors.mail import imap, smtp
from csassist.connectors.mail.servers import PassingFault
from csassist.errors import Refused
from csassist.models import Grant, Intake, Mailbox


@dataclass(frozen=True)
class Finding:
    is_good: bool
    text: str
    folders: list[str] = field(default_factory=list)
    sent_folder: str = ""


def try_fetching(mailbox: Mailbox) -> Finding:
    try:
        with imap.connect(imap_account(mailbox)) as reader:
            names, sent = reader.folders()
    except (PassingFault, Refused) as fault:
        return Finding(False, f"Fetching does not work. {fault}")
    if missing := [name for name in mailbox.all_folders if name not in names and name != "INBOX"]:
        return Finding(False, f"Signed in, but the server has no folder “{missing[0]}”. Choose another.", names, sent)
    return Finding(True, "Fetching works. The server's folders are now listed for you to choose from.", names, sent)


def try_sending(mailbox: Mailbox) -> Finding:
    try:
        with smtp.connect(smtp_account(mailbox)) as sender:
            sender.begin(mailbox.address)
    except (PassingFault, Refused) as fault:
        return Finding(False, f"Sending does not work. {fault}")
    return Finding(True, f"The SMTP server takes mail from {mailbox}. Nothing was sent.")


def put_into_effect(mailbox: Mailbox, *, keep_grant: bool, is_new_source: bool) -> None:
    """Stop a poll that runs on the old settings, and try the new ones at once."""
    now, state = timezone.now(), Intake.objects.filter(mailbox=mailbox)
    mailbox.leases.filter(job="fetch").update(holder=None, until=now)
    mailbox.cursors.exclude(name__in=mailbox.all_folders).delete()
    state.update(retry_at=now)
    if is_new_source:
        state.update(watched_since=now, error="", failing_since=None, needs_admin=False)
    if not keep_grant:
        Grant.objects.filter(mailbox=mailbox).delete()
    jobs.enqueue("mail.fetch")
