"""Handing mail to an SMTP server, and telling apart what it refused, put off, or may have taken."""

import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from csassist.connectors.mail.servers import ANSWER_SECONDS, CONNECT_SECONDS, Account, PassingFault
from csassist.errors import Refused

DATA_SECONDS = 300
MAY_HAVE_ARRIVED = "It may have been delivered, so check before you retry."


class Sender:
    """An open connection, for any number of messages."""

    def __init__(self, client: smtplib.SMTP, account: Account) -> None:
        self._client, self._account = client, account

    @property
    def is_open(self) -> bool:
        return self._client.sock is not None

    def begin(self, sender: str) -> None:
        """Start a new message. Many servers say only here that they want a sign-in."""
        with _explained(self._account):
            _wait_for(self._client, ANSWER_SECONDS)
            self._client.rset()
            _require(self._account, f"mail from {sender}", *self._client.mail(sender))

    def send(self, raw: bytes, sender: str, recipients: Sequence[str]) -> str:
        """Nobody gets it unless the first recipient does. Returns why any of the others did not."""
        main, *others = recipients
        self.begin(sender)
        with _explained(self._account):
            _require(self._account, main, *self._client.rcpt(main))
            answers = {address: self._client.rcpt(address) for address in others}
            _wait_for(self._client, DATA_SECONDS)
            try:
                _require(self._account, "the message", *self._client.data(raw))
            except smtplib.SMTPServerDisconnected:
                raise Refused(f"The connection broke before the mail server confirmed. {MAY_HAVE_ARRIVED}") from None
        return " ".join(
            f"Not sent to {address}: {code} {self._account.quote(words)}"
            for address, (code, words) in answers.items()
            if code // 100 != 2
        )


@contextmanager
def connect(account: Account) -> Iterator[Sender]:
    with _explained(account):
        if account.security == "tls":
            client: smtplib.SMTP = smtplib.SMTP_SSL(
                account.host, account.port, timeout=CONNECT_SECONDS, context=ssl.create_default_context()
            )
        else:
            client = smtplib.SMTP(account.host, account.port, timeout=CONNECT_SECONDS)
    with closing(client):
        with _explained(account):
            if account.security == "starttls":
                client.starttls(context=ssl.create_default_context())
            client.ehlo_or_helo_if_needed()
            _sign_in(client, account)
        yield Sender(client, account)
        with suppress(OSError):
            _wait_for(client, CONNECT_SECONDS)
            client.quit()


def _sign_in(client: smtplib.SMTP, account: Account) -> None:
    if account.token:
        client.auth("XOAUTH2", lambda challenge=None: account.xoauth2 if challenge is None else "")
    elif not (account.username + account.password).isascii():  # `login` takes only ASCII.
        plain = b64encode(f"\0{account.username}\0{account.password}".encode()).decode()
        _require(account, "the sign-in", *client.docmd("AUTH", f"PLAIN {plain}"))
    elif account.password:
        client.login(account.username, account.password)


def _wait_for(client: smtplib.SMTP, seconds: float) -> None:
    if client.sock:
        client.sock.settimeout(seconds)


def _require(account: Account, what: str, code: int, words: bytes | str) -> None:
    if code // 100 == 5:
        raise Refused(f"The mail server refused {what}: {code} {account.quote(words)}")
    if code // 100 != 2:
        raise PassingFault(f"The mail server put off {what}: {code} {account.quote(words)}")


@contextmanager
def _explained(account: Account) -> Iterator[None]:
    try:
        yield
    except smtplib.SMTPResponseException as error:
        what = "the sign-in" if isinstance(error, smtplib.SMTPAuthenticationError) else "to go on"
        _require(account, what, error.smtp_code, error.smtp_error)
        raise account.explain(error) from error
    except smtplib.SMTPNotSupportedError as error:
        raise Refused(f"{error} Check the mailbox's encryption and sign-in for sending.") from error
    except UnicodeError as error:
        raise Refused("An address has characters that mail servers do not take.") from error
    except OSError as error:
        raise account.explain(error) from error
