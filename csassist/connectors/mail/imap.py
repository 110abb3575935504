"""Reading a mailbox over IMAP, by UID, without changing it unless asked to."""

import imaplib
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from csassist.connectors.mail.parse import MAX_MESSAGE_BYTES
from csassist.connectors.mail.servers import ANSWER_SECONDS, CONNECT_SECONDS, Account, PassingFault
from csassist.errors import Refused

FIRST_BYTES = 2**18

# A search answers in one line, and imaplib's own limit is reached at some 140,000 messages.
imaplib._MAXLINE = 2**27  # type: ignore[attr-defined]
# Below this level it logs the whole exchange, with customers' mail.
logging.getLogger("imapclient").setLevel(logging.WARNING)


class NoFolder(PassingFault):
    """The connection is still good for other folders."""


@dataclass(frozen=True)
class Fetched:
    raw: bytes
    """Of an oversized message, only the start."""
    size: int
    received_at: datetime


class Reader:
    def __init__(self, client: IMAPClient, account: Account) -> None:
        self._client, self._account = client, account

    def folders(self) -> tuple[list[str], str]:
        """All that can hold mail, and which of them is Sent."""
        listed = [(name, {flag.lower() for flag in flags}) for flags, _, name in self._client.list_folders()]
        names = sorted(name for name, flags in listed if flags.isdisjoint([rb"\noselect", rb"\nonexistent"]))
        marked = [name for name, flags in listed if rb"\sent" in flags]
        named = [name for name in names if name.lower().removeprefix("inbox.") in ("sent", "sent items")]
        return names, next(iter(marked + named), "")

    def open(self, folder: str, *, writable: bool) -> tuple[int, int]:
        """Its UIDVALIDITY and its highest UID."""
        try:
            status = self._client.select_folder(folder, readonly=not writable)
        except IMAPClientAbortError:
            raise
        except IMAPClientError as error:
            raise NoFolder(f"The folder “{folder}” cannot be opened: {self._account.quote(error)}") from error
        return status[b"UIDVALIDITY"], max(self._client.search(["UID", "*"]) if status[b"EXISTS"] else [], default=0)

    def search(self, after: int, last: int, side: Literal["SINCE", "BEFORE"], day: date) -> list[int]:
        """Servers read a range backwards if need be, so `UID n:*` always finds the last message. This does not."""
        return sorted(self._client.search(["UID", f"{after + 1}:{last}", side, day])) if after < last else []

    def fetch(self, uid: int) -> Fetched | None:
        """None if it has been deleted meanwhile. Most mail fits in the first answer."""
        with _explained(self._account):
            wanted = ["INTERNALDATE", "RFC822.SIZE", f"BODY.PEEK[]<0.{FIRST_BYTES}>"]
            found = self._client.fetch([uid], wanted).get(uid, {})
            raw, size = found.get(b"BODY[]<0>"), found.get(b"RFC822.SIZE") or 0
            if raw and len(raw) >= FIRST_BYTES and size <= MAX_MESSAGE_BYTES:
                raw = self._client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]")
            if raw is not None and found.get(b"INTERNALDATE"):
                return Fetched(raw, size, found[b"INTERNALDATE"])
            if uid in self._client.search(["UID", str(uid)]):
                raise PassingFault("The server lists a message, but does not hand it over.")
        return None

    def mark_read(self, uid: int) -> None:
        self._client.add_flags([uid], [rb"\Seen"], silent=True)


@contextmanager
def connect(account: Account) -> Iterator[Reader]:
    context, timeout = ssl.create_default_context(), SocketTimeout(CONNECT_SECONDS, ANSWER_SECONDS)
    with _explained(account):
        client = IMAPClient(
            account.host, account.port, ssl=account.security == "tls", ssl_context=context, timeout=timeout
        )
        client.normalise_times = False
        try:
            if account.security == "starttls":
                client.starttls(context)
            _sign_in(client, account)
            yield Reader(client, account)
            with suppress(OSError, IMAPClientError):
                client.logout()
        finally:
            with suppress(OSError):
                client.shutdown()


def _sign_in(client: IMAPClient, account: Account) -> None:
    try:
        if account.token:
            answers = iter([account.xoauth2])
            client.sasl_login("XOAUTH2", lambda challenge: next(answers, ""))
        elif (account.username + account.password).isascii():
            client.login(account.username, account.password)
        else:
            client.plain_login(account.username, account.password)
    except LoginError as error:
        if isinstance(error.__context__, IMAPClientAbortError) or "[UNAVAILABLE]" in str(error):
            raise
        words = account.quote(str(error).removeprefix("b'").removesuffix("'"))
        raise Refused(f"The IMAP server refused the sign-in as {account.username}: {words}") from error


@contextmanager
def _explained(account: Account) -> Iterator[None]:
    try:
        yield
    except (OSError, IMAPClientError) as error:
        raise account.explain(error) from error
