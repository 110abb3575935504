"""One poll of a mailbox: all its live mail, then a slice of its history. A cursor moves only past stored mail."""

import logging
import time
from datetime import UTC, timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import Q, QuerySet
from django.utils import timezone

from csassist import jobs
from csassist.actions import intake
from csassist.actions.filing import Arrival
from csassist.actions.mailboxes.credentials import imap_account
from csassist.actions.mailboxes.leases import Lease, leased
from csassist.connectors.mail import imap
from csassist.connectors.mail.parse import MAX_MESSAGE_BYTES
from csassist.connectors.mail.servers import PassingFault
from csassist.errors import Refused
from csassist.models import Folder, Grant, Intake, Mailbox

logger = logging.getLogger(__name__)

HISTORY_SECONDS = 6
TRIES_A_MESSAGE = 5
# Providers lock an account that keeps giving a wrong password.
REST_AFTER_REFUSAL = timedelta(minutes=5)


class Superseded(Exception):
    """The lease has gone to another poller, or the mailbox was edited or deleted."""


def mailboxes_to_fetch() -> QuerySet[Mailbox]:
    return Mailbox.objects.exclude(imap_host="").filter(intake__retry_at__lte=timezone.now())


def fetch_mail(mailbox: Mailbox) -> None:
    with leased(mailbox, "fetch") as lease:
        if not lease:
            return
        try:
            with imap.connect(imap_account(mailbox)) as reader:
                Poll(mailbox, reader, lease).run()
        except Superseded:
            return
        except (PassingFault, Refused) as fault:
            if lease.renew():
                _note_fault(mailbox, fault)
        else:
            good = {"error": "", "failing_since": None, "needs_admin": False}
            Intake.objects.filter(mailbox=mailbox).update(fetched_at=timezone.now(), **good)


def _note_fault(mailbox: Mailbox, fault: PassingFault | Refused) -> None:
    state, now = Intake.objects.filter(mailbox=mailbox), timezone.now()
    state.filter(failing_since=None).update(failing_since=now)
    state.update(error=str(fault), needs_admin=isinstance(fault, Refused))
    if isinstance(fault, Refused):
        state.update(retry_at=now + REST_AFTER_REFUSAL)
        Grant.objects.filter(mailbox=mailbox).update(expires_at=now)


class Poll:
    def __init__(self, mailbox: Mailbox, reader: imap.Reader, lease: Lease) -> None:
        self.mailbox, self.reader, self.lease = mailbox, reader, lease
        # A server searches by day, in its own time zone. The day before the start divides safely in all of them.
        self.eve = mailbox.start_at.astimezone(UTC).date() - timedelta(days=1)

    def run(self) -> None:
        missing, with_history = [], []
        for name in self.mailbox.all_folders:
            try:
                folder, last = self._open(name)
            except imap.NoFolder as fault:
                missing.append(str(fault))
                continue
            self._read_live(folder, last)
            if self.mailbox.loads_history and (folder.history_uid < last or folder.history_left != 0):
                with_history.append(name)
        for name in with_history:
            if not self._read_history(*self._open(name)):
                break
        if missing:
            raise PassingFault(" ".join(missing))

    def _open(self, name: str) -> tuple[Folder, int]:
        """When the cursors no longer hold, it is read again from the start, and intake drops what it has seen."""
        box = self.mailbox
        validity, last = self.reader.open(name, writable=box.marks_read)
        basis = f"{validity} {box.imap_host} {box.login} {box.start_at.timestamp()} {box.loads_history}"
        self._keep_lease()
        box.cursors.filter(name=name).exclude(basis=basis).delete()
        return box.cursors.get_or_create(name=name, defaults={"basis": basis})[0], last

    def _read_live(self, folder: Folder, last: int) -> None:
        uids = self.reader.search(folder.live_uid, last, "SINCE", self.eve)
        for uid in uids:
            self._take(folder, uid)
            _advance(folder, live_uid=uid)
        if folder.live_uid < last:
            _advance(folder, live_uid=last)
        if uids:
            jobs.enqueue("scoring.score_cases")

    def _read_history(self, folder: Folder, last: int) -> bool:
        """Whether all of it is now in."""
        uids = self.reader.search(folder.history_uid, last, "BEFORE", self.eve)
        until, done = time.monotonic() + HISTORY_SECONDS, 0
        for done, uid in enumerate(uids, start=1):
            self._take(folder, uid)
            _advance(folder, history_uid=uid, history_left=len(uids) - done)
            if time.monotonic() > until:
                break
        if uids:
            jobs.enqueue("scoring.score_cases")
        if done == len(uids):
            _advance(folder, history_uid=last, history_left=0)
        return done == len(uids)

    def _take(self, folder: Folder, uid: int) -> None:
        self._keep_lease()
        box, origin = self.mailbox, f"{self.mailbox}, {folder}, message {uid}"
        fetched = self._download(folder, uid, origin)
        if fetched is None:
            return
        is_history, is_sent = fetched.received_at < box.start_at, folder.name == box.sent_folder
        if is_history and not box.loads_history:
            return
        _store(Arrival(fetched.raw, origin, box, fetched.received_at, is_history, is_sent), fetched.size)
        if box.marks_read:
            self.reader.mark_read(uid)
        if not (is_history or is_sent):
            at = min(fetched.received_at, timezone.now())
            newest = Intake.objects.filter(Q(mail_at=None) | Q(mail_at__lt=at), mailbox=box)
            newest.update(mail_at=at, fetched_at=timezone.now())

    def _download(self, folder: Folder, uid: int, origin: str) -> imap.Fetched | None:
        """A server may hang up on a damaged message, so each try takes a poll of its own."""
        tries = folder.stuck_tries if folder.stuck_uid == uid else 0
        if tries >= TRIES_A_MESSAGE:
            placeholder = Arrival(f"{origin} ({folder.basis})".encode(), origin)
            intake.set_aside(placeholder, "The mail server would not hand it over. Look for it in the mailbox.")
            return None
        try:
            return self.reader.fetch(uid)
        except Exception:
            _advance(folder, stuck_uid=uid, stuck_tries=tries + 1)
            raise

    def _keep_lease(self) -> None:
        if not self.lease.renew():
            raise Superseded


def _advance(folder: Folder, **cursors: int) -> None:
    Folder.objects.filter(pk=folder.pk).update(**cursors)


def _store(arrival: Arrival, size: int) -> None:
    if size > MAX_MESSAGE_BYTES:
        over = f"{size / 2**20:.1f} MB, over the limit of {MAX_MESSAGE_BYTES // 2**20} MB"
        intake.set_aside(arrival, f"The message is {over}. Only its start is kept; all of it is in the mailbox.")
        return
    try:
        intake.receive_many([arrival])
    except (OperationalError, InterfaceError):
        raise  # The database is at fault, and the next poll brings the message again.
    except Exception as error:
        logger.exception("Could not file %s", arrival.origin)
        intake.set_aside(arrival, f"The desk could not file it ({type(error).__name__}). The log has the details.")
