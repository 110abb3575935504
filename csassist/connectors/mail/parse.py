"""Reads one raw mail, in time linear in its size."""

import hashlib
import re

from csassist.connectors.mail import headers
from csassist.connectors.mail.body import read_body
from csassist.connectors.mail.forwards import find_forward, has_forward_subject, has_reply_subject
from csassist.connectors.mail.machine import judge
from csassist.connectors.mail.mime import Entity, split_mail
from csassist.connectors.mail.records import Address, Forward, Mail, Part, Unreadable
from csassist.connectors.mail.replies import newest_reply

__all__ = ["MAX_MESSAGE_BYTES", "Address", "Forward", "Mail", "Part", "Unreadable", "read_mail"]

MAX_MESSAGE_BYTES = 50 * 1024 * 1024
MAX_PARENTS = 50
MAX_SUBJECT_LENGTH = 998

_AUTHOR_FIELDS = ("message-id", "date", "from", "reply-to", "to", "cc", "subject")
_MBOX_ESCAPE = re.compile(rb">(?<!>>)>*+From ")


def read_mail(raw: bytes) -> Mail:
    """Raises `Unreadable`, and nothing else, for bytes that cannot be taken in as a mail."""
    mail = _split(raw)
    body = read_body(mail)
    sender = headers.first_address(mail.first("from") or mail.first("sender"))
    subject = headers.readable(mail.first("subject"))[:MAX_SUBJECT_LENGTH]
    message_id = headers.first_id(mail.first("message-id"))
    verdict = judge(mail, sender, subject, body.text)
    parents = _parents(mail, verdict.original_id, message_id)
    forwarded = find_forward(subject, body) if verdict.kind == "human" else None
    # What a first mail or a forward quotes is on no case yet, so all of it is new to the desk.
    is_reply = (parents or has_reply_subject(subject)) and not (forwarded or has_forward_subject(subject))
    reply = newest_reply(body.text) if is_reply else body.text
    return Mail(
        message_id=message_id,
        parents=parents,
        sender=sender,
        reply_to=next(iter(headers.addresses(mail.first("reply-to"))), None),
        to=headers.addresses(mail.joined("to")),
        cc=headers.addresses(mail.joined("cc")),
        delivered_to=tuple(each.email for each in headers.addresses(mail.joined("delivered-to", "x-original-to"))),
        subject=subject,
        date=headers.date(mail.first("date")),
        text=body.text,
        html=body.html,
        reply=reply or (forwarded.text if forwarded else ""),
        attachments=body.attachments,
        kind=verdict.kind,
        failure=verdict.failure,
        forwarded=forwarded,
        fingerprint=_fingerprint(mail),
    )


def _split(raw: bytes) -> Entity:
    if len(raw) > MAX_MESSAGE_BYTES:
        raise Unreadable(
            f"The message is {len(raw) / 2**20:.1f} MB, over the limit of {MAX_MESSAGE_BYTES // 2**20} MB. "
            "Ask for it with smaller attachments."
        )
    if not raw.strip():
        raise Unreadable("The message is empty. Give the whole message, headers included.")
    mail = split_mail(raw)
    if mail.fields.keys().isdisjoint((*_AUTHOR_FIELDS, "received", "return-path", "content-type")):
        raise Unreadable("This is not a mail: it has no header such as From or Subject. Give the whole message.")
    return mail


def _parents(mail: Entity, original_id: str, own_id: str) -> tuple[str, ...]:
    references = headers.message_ids(mail.joined("references"))
    nearest_first = [original_id, *headers.message_ids(mail.joined("in-reply-to")), *reversed(references)]
    ids = [each for each in dict.fromkeys(nearest_first) if each not in ("", own_id)]
    return tuple(ids if len(ids) <= MAX_PARENTS else [*ids[: MAX_PARENTS - 1], ids[-1]])


def _fingerprint(mail: Entity) -> str:
    """A hash of what the author wrote, leaving out all that servers and mail stores add or change."""
    pieces = ["".join(mail.first(name).split()).encode() for name in _AUTHOR_FIELDS]
    for leaf in mail.leaves():
        content = _MBOX_ESCAPE.sub(b"From ", leaf.content).replace(b"\r", b"").rstrip()
        pieces += [leaf.content_type.encode(), content]
    return hashlib.sha256(b"".join(hashlib.sha256(piece).digest() for piece in pieces)).hexdigest()
