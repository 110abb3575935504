"""One worker at a time for each of a mailbox's jobs, without holding a database lock while a server answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from csassist.models import Mailbox, MailboxLease

LEASE = timedelta(minutes=2)


class Lease:
    def __init__(self, mailbox: Mailbox, job: str) -> None:
        self._holder = uuid4()
        self._row = MailboxLease.objects.filter(pk=mailbox.leases.get_or_create(job=job)[0].pk)

    def take(self) -> bool:
        now = timezone.now()
        return bool(self._row.filter(until__lte=now).update(holder=self._holder, until=now + LEASE))

    def renew(self) -> bool:
        """False once another worker has taken over, or the mailbox is deleted."""
        return bool(self._row.filter(holder=self._holder).update(until=timezone.now() + LEASE))

    def release(self) -> None:
        self._row.filter(holder=self._holder).update(holder=None, until=timezone.now())


@contextmanager
def leased(mailbox: Mailbox, job: str) -> Iterator[Lease | None]:
    """None if another worker has the job."""
    lease = Lease(mailbox, job)
    if not lease.take():
        yield None
        return
    try:
        yield lease
    finally:
        lease.release()
