"""Fetching and sending mail."""

import logging
import threading
from collections.abc import Callable, Iterable

from celery import shared_task
from django.db import connection

from csassist.actions.mailboxes import alerts, fetching, outbox
from csassist.models import Mailbox

logger = logging.getLogger(__name__)


@shared_task(name="mail.fetch")
def fetch() -> None:
    _apart(fetching.fetch_mail, fetching.mailboxes_to_fetch())


@shared_task(name="mail.alert_admins")
def alert_admins() -> None:
    alerts.alert_admins()


@shared_task(name="mail.send_outbox")
def send_outbox() -> None:
    _apart(outbox.send_due_mail, outbox.mailboxes_with_mail_due())
    outbox.fail_stranded_mail()


def _apart(job: Callable[[Mailbox], None], mailboxes: Iterable[Mailbox]) -> None:
    """A thread for each, outside the worker's pool, which dead servers could fill. Leases keep the threads few."""

    def run(mailbox: Mailbox) -> None:
        try:
            job(mailbox)
        except Exception:
            logger.exception("%s failed for %s", job.__name__, mailbox)
        finally:
            connection.close()

    for mailbox in mailboxes:
        threading.Thread(target=run, args=[mailbox], name=f"mailbox-{mailbox.pk}", daemon=False).start()
