"""Finds the original inside a forwarded mail."""

import re

from csassist.connectors.mail import headers, phrases
from csassist.connectors.mail.body import Body, read_body
from csassist.connectors.mail.mime import ATTACHED_MAIL_TYPES, split_mail
from csassist.connectors.mail.quoting import introduction_at, is_quoted_from
from csassist.connectors.mail.records import Address, Forward, Unreadable

_MOST_LINES_ABOVE_ORIGINAL = 200
_FORWARD_SUBJECT = re.compile(rf"(?:\[[^\]]*+\]\s*+)*+\[?(?:{phrases.FORWARD_PREFIX})\s?[:：]", re.I)
_REPLY_SUBJECT = re.compile(rf"(?:\[[^\]]*+\]\s*+)*+(?:{phrases.REPLY_PREFIX})(?:\[\d+\])?\s?[:：]", re.I)
_EMAIL_IN_TEXT = re.compile(r"(?<![\w.+'=-])[\w.+'=-]++@[\w-]++(?:\.[\w-]++)+")
_ONE_QUOTE_MARK = re.compile(r"^ ?> ?", re.M)


def has_reply_subject(subject: str) -> bool:
    return bool(_REPLY_SUBJECT.match(subject))


def has_forward_subject(subject: str) -> bool:
    return bool(_FORWARD_SUBJECT.match(subject))


def find_forward(subject: str, body: Body) -> Forward | None:
    return _inline(subject, body.text) or (None if has_reply_subject(subject) else _attached(body))


def _inline(subject: str, text: str) -> Forward | None:
    """Only the first earlier mail counts: a forward further down belongs to the history of a reply."""
    written = text.split("\n", _MOST_LINES_ABOVE_ORIGINAL)
    # Apple Mail puts the forwarded mail, and sometimes its banner, in quote marks.
    lines = _ONE_QUOTE_MARK.sub("", text).split("\n", _MOST_LINES_ABOVE_ORIGINAL)
    for at in range(len(lines)):
        if introduction := introduction_at(lines, at):
            fields = introduction.fields
            # Outlook introduces a forward exactly as it does a reply, so the subject must tell.
            if "from" not in fields or not (introduction.is_forward or has_forward_subject(subject)):
                return None
            original = (lines if is_quoted_from(written, introduction.end - 1) else written)[introduction.end :]
            return Forward(_sender(fields), headers.readable(fields.get("subject", "")), "\n".join(original).strip())
    return None


def _sender(fields: dict[str, str]) -> Address:
    """Reads "Ann <ann@example.com>" and the looser forms, such as "Ann [mailto:ann@example.com]"."""
    name = re.split(r"[<\[(]", fields["from"], maxsplit=1)[0]
    emails = _EMAIL_IN_TEXT.findall(fields["from"])
    name = _EMAIL_IN_TEXT.sub("", name).replace('"', "").replace("\\", "").strip("* ")
    return headers.first_address(f'"{name}" <{emails[-1] if emails else ""}>')


def _attached(body: Body) -> Forward | None:
    for part in body.attachments:
        if part.content_type in ATTACHED_MAIL_TYPES or part.name.lower().endswith(".eml"):
            try:
                original = split_mail(part.content)
            except Unreadable:
                return None  # it is still there as an attachment
            if "from" in original.fields:
                sender = headers.first_address(original.first("from"))
                return Forward(sender, headers.readable(original.first("subject")), read_body(original).text)
    return None
