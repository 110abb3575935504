"""What reading a mail gives. No string here holds NUL or a lone surrogate, so any database can store it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from csassist.errors import Refused

Kind = Literal["human", "auto_reply", "bounce", "receipt"]


class Unreadable(Refused):
    """These bytes are not a mail, or are past a limit on size, nesting or parts."""


@dataclass(frozen=True)
class Address:
    name: str
    email: str  # lower-cased; "" if there is none


@dataclass(frozen=True)
class Part:
    """Anything in a mail that is not body text."""

    name: str  # never empty, and free of path and control characters
    content_type: str
    content: bytes
    content_id: str  # without <>
    inline: bool  # meant to be shown within the body


@dataclass(frozen=True)
class Forward:
    """The original of a forwarded mail."""

    sender: Address
    subject: str
    text: str


@dataclass(frozen=True)
class Mail:
    message_id: str  # without <>; "" if there is none
    parents: tuple[str, ...]  # the ids it answers, nearest first
    sender: Address
    reply_to: Address | None
    to: tuple[Address, ...]
    cc: tuple[Address, ...]
    delivered_to: tuple[str, ...]
    subject: str
    date: datetime | None
    text: str  # the whole body
    html: str  # as it came: show it only through safe_html
    reply: str  # the newest part of the text
    attachments: tuple[Part, ...]
    kind: Kind
    failure: str  # why delivery was given up; "" for anything else, delay notices included
    forwarded: Forward | None
    fingerprint: str  # equal for copies of one mail, whichever way they travelled
