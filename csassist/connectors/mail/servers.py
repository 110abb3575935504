"""What talking to any mail server takes: where it is, how to sign in, and what can go wrong."""

import socket
import ssl
from dataclasses import dataclass, field
from ipaddress import ip_address

from csassist.errors import Refused

CONNECT_SECONDS = 15
ANSWER_SECONDS = 60
MAX_QUOTED = 500


class PassingFault(Exception):
    """Trouble that may be gone at the next try. What needs a person to mend it is `Refused`."""


@dataclass(frozen=True)
class Account:
    host: str
    port: int
    security: str
    username: str = ""
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if (self.password or self.token) and not is_private(self.host, self.security):
            raise Refused(f"A password is never sent to {self.host} unencrypted. Choose TLS or STARTTLS.")

    @property
    def xoauth2(self) -> str:
        """If the server answers this with a challenge, it has failed, and says so after an empty response."""
        return f"user={self.username}\1auth=Bearer {self.token}\1\1"

    def quote(self, answer: object) -> str:
        """A server's words, fit to store and show. Some servers repeat what they were sent."""
        text = answer.decode(errors="replace") if isinstance(answer, bytes) else str(answer)
        for secret in filter(None, [self.password, self.token]):
            text = text.replace(secret, "…")
        return " ".join(text.replace("\0", " ").split())[:MAX_QUOTED]

    def explain(self, error: Exception) -> PassingFault:
        where = f"{self.host}:{self.port}"
        match error:
            case ssl.SSLCertVerificationError():
                return PassingFault(f"The certificate of {where} cannot be trusted: {error.verify_message}.")
            case ssl.SSLError():
                return PassingFault(f"Encryption with {where} failed. Check that the port and the encryption match.")
            case socket.gaierror():
                return PassingFault(f"No server named {self.host} was found. Check the spelling.")
            case ConnectionRefusedError():
                return PassingFault(f"Nothing answers at {where}. Check the server and the port.")
            case TimeoutError():
                return PassingFault(f"{where} did not answer in time. Check the port, the encryption and firewalls.")
        return PassingFault(f"Talking to {where} failed: {self.quote(error)}")


def is_private(host: str, security: str) -> bool:
    """Whether the connection is encrypted, or never leaves this computer."""
    try:
        return security != "none" or host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
