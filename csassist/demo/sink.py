"""A mail server on loopback that takes the desk's replies and passes none on."""

import asyncio
import email
import email.policy
import threading
from collections.abc import Callable
from email.message import EmailMessage

from aiosmtpd.smtp import SMTP, Envelope, Session

HOST = "127.0.0.1"


class Sink:
    def __init__(self, on_mail: Callable[[EmailMessage], None]) -> None:
        self.on_mail = on_mail

    def start(self) -> int:
        """Listen until the process ends, and give the port. aiosmtpd's own controller cannot pick a free one."""
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(loop.create_server(lambda: SMTP(self, hostname="sink.example"), HOST, 0))
        threading.Thread(target=loop.run_forever, name="sink", daemon=True).start()
        return server.sockets[0].getsockname()[1]

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        self.on_mail(email.message_from_bytes(envelope.original_content or b"", policy=email.policy.default))
        return "250 OK"
