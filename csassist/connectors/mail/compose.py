"""Writes one raw mail. What people typed stays text, whatever it holds."""

import re
from collections.abc import Sequence
from datetime import datetime
from email import policy
from email.headerregistry import Address as Mailbox
from email.message import EmailMessage
from email.utils import format_datetime, getaddresses, make_msgid

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from csassist.connectors.mail.records import Address, Part
from csassist.errors import Refused

MAX_RECIPIENTS = 50

_POLICY = policy.SMTP.clone(cte_type="7bit")  # Seven-bit bodies pass every server.
_PLAIN_ID = re.compile(r"[!-;=?-~]{1,900}")


def read_recipients(typed: str) -> list[str]:
    """Bare addresses from a list as people type or paste it, with domains in the form that mail servers take."""
    entries = re.sub(r"[;\n\r]", ",", typed)
    found = [address.lower() for _, address in getaddresses([entries]) if address]
    if len(found) < entries.count("@") - len(re.findall(r'"[^"]*@[^"]*"', entries)):
        raise Refused(f"“{typed.strip()}” cannot be read as addresses. Put a comma between them.")
    if len(found) > MAX_RECIPIENTS:
        raise Refused(f"A message can go to at most {MAX_RECIPIENTS} addresses, and this has {len(found)}.")
    return list(dict.fromkeys(map(_deliverable, found)))


def _deliverable(address: str) -> str:
    local, _, domain = address.rpartition("@")
    try:
        validate_email(address)
        return f"{local}@{domain.encode('idna').decode()}".encode("ascii").decode()
    except (ValidationError, UnicodeError):
        raise Refused(f"“{address}” is not an address that mail can be sent to.") from None


def compose(
    *,
    sender: Address,
    to: Sequence[str],
    cc: Sequence[str],
    subject: str,
    text: str,
    parents: Sequence[str],
    attachments: Sequence[Part],
    at: datetime,
) -> bytes:
    """`parents` are the ids that it answers, nearest first."""
    mail = EmailMessage(_POLICY)
    mail["From"] = Mailbox(_one_line(sender.name), addr_spec=sender.email)
    mail["To"] = ", ".join(to)
    if cc:
        mail["Cc"] = ", ".join(cc)
    mail["Subject"] = _one_line(subject)
    mail["Date"] = format_datetime(at)
    mail.set_content(text)
    for part in attachments:
        is_plain_type = re.fullmatch(r"(?!multipart/|message/)[\w.+-]+/[\w.+-]+", part.content_type, re.ASCII)
        maintype, _, subtype = (part.content_type if is_plain_type else "application/octet-stream").partition("/")
        mail.add_attachment(part.content, maintype, subtype, filename=_one_line(part.name))

    # These are written by hand because Python encodes an id too long for one line, which breaks the thread.
    thread = {"Message-ID": make_msgid(domain=sender.email.rpartition("@")[2])}
    if ids := [f"<{parent}>" for parent in parents if _PLAIN_ID.fullmatch(parent)]:
        thread |= {"In-Reply-To": ids[0], "References": "\r\n ".join(reversed(ids))}
    return "".join(f"{name}: {value}\r\n" for name, value in thread.items()).encode() + mail.as_bytes()


def _one_line(text: str) -> str:
    """Python decodes encoded words in a header that it is given, and they could hide a line break."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split()).replace("=?", "= ?")
