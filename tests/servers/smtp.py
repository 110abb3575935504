"""A real SMTP server on loopback: `with SmtpServer() as server:`, then `server.make_mailbox()`."""

from base64 import b64decode
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from csassist.models import Mailbox
from tests.servers.ports import free_port


class SmtpServer:
    def __init__(self, *, password=None, accepts_token=None, **options):
        """With a password or a check of tokens, it takes mail only after a sign-in. `options` are aiosmtpd's."""
        self.port = free_port()
        self.envelopes = []
        self.peers = set()
        self.refusals = {}  # An answer such as "550 No such user", by recipient.
        self.data_answer = "250 Taken"  # With None, it keeps the message and hangs up.
        self._password, self._accepts_token = password, accepts_token
        self._controller = Controller(
            self, "127.0.0.1", self.port, authenticator=self._check_password, auth_require_tls=False, **options
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *exception):
        self._controller.stop()

    @property
    def messages(self):
        return [message_from_bytes(envelope.content, policy=policy.default) for envelope in self.envelopes]

    @property
    def settings(self):
        return {"smtp_host": "127.0.0.1", "smtp_port": self.port, "smtp_security": "none"}

    def make_mailbox(self, address="help@desk.example", **fields):
        return Mailbox.objects.create(address=address, **self.settings | fields)

    def _check_password(self, server, session, envelope, mechanism, given):
        return AuthResult(success=given.password.decode() == self._password, handled=False)

    async def auth_XOAUTH2(self, server, arguments):
        token = b64decode(arguments[1]).decode().split("\1")[1].removeprefix("auth=Bearer ")
        if self._accepts_token and self._accepts_token(token):
            return AuthResult(success=True)
        await server.challenge_auth('{"status": "401"}')
        return AuthResult(success=False, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if (self._password or self._accepts_token) and not session.authenticated:
            return "530 Sign in first"
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.peers.add(session.peer)
        if self.data_answer is None or self.data_answer.startswith("2"):
            self.envelopes.append(envelope)
        if self.data_answer is None:
            server.transport.abort()
        return self.data_answer or "421 Gone"
