"""Splits a mail into its tree of parts.

The standard `email` parser is not used here because it works line by line, is quadratic in a field's parameters,
and cannot give back an attached mail as the bytes that came.
"""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from csassist.connectors.mail import headers
from csassist.connectors.mail.charsets import decode
from csassist.connectors.mail.records import Unreadable

MAX_DEPTH = 30
MAX_PARTS = 2_000
MAX_HEADER_BYTES = 1024 * 1024
ATTACHED_MAIL_TYPES = ("message/rfc822", "message/global")

_FIELD_LINES = rb"[!-9;-~]++[ \t]*+:.*+\n?(?:[ \t].*+\n?)*"
_MBOX_LINE = rb"\A>?From .*+\n"
# Badly folded lines stay in the header when a usual field follows them. Otherwise they begin the body.
_STRAY_LINES = rb"(?:[^\r\n].*+\n){1,5}?(?=(?:from|to|cc|subject|date|received|references|\w++-[\w-]++):)"
_HEADER = re.compile(rb"(?:%b|%b|%b)*" % (_FIELD_LINES, _MBOX_LINE, _STRAY_LINES), re.I)
_FIELD = re.compile(r"^([!-9;-~]++)[ \t]*+:(.*+(?:\n[ \t].*+)*+)", re.M)
_CONTENT_TYPE = re.compile(r"[a-z0-9.+_-]{1,40}/[a-z0-9.+_-]{1,86}")
_DELIMITER_END = re.compile(rb"(--)?[ \t\r]*+(?:\n|\Z)")
_LINE_END = re.compile(rb"\r?\n")


@dataclass
class Entity:
    """A mail or one of its parts. An attached mail is a leaf, opened only by those who need it."""

    fields: dict[str, list[str]]
    content_type: str
    parameters: dict[str, str]
    content: bytes = b""
    children: list["Entity"] = field(default_factory=list)

    def first(self, name: str) -> str:
        return self.fields.get(name, [""])[0]

    def joined(self, *names: str) -> str:
        return ", ".join(value for name in names for value in self.fields.get(name, ()))

    def text(self) -> str:
        text = decode(self.content, self.parameters.get("charset", ""))
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def leaves(self) -> Iterator["Entity"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


def split_mail(raw: bytes) -> Entity:
    raw = raw.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    return _entity(raw, "text/plain", depth=0, numbers=count(1))


def fields_in(text: str) -> dict[str, list[str]]:
    """Every line that reads as a header field, unfolded, by lower-cased name."""
    fields: dict[str, list[str]] = {}
    for name, value in _FIELD.findall(text):
        fields.setdefault(name.lower(), []).append(value.replace("\r", "").replace("\n", "").strip())
    return fields


def _entity(raw: bytes, default_type: str, *, depth: int, numbers: Iterator[int]) -> Entity:
    if depth > MAX_DEPTH:
        raise Unreadable(f"The message's parts are nested more than {MAX_DEPTH} deep. Ask for it to be sent again.")
    if next(numbers) > MAX_PARTS:
        raise Unreadable(f"The message has more than {MAX_PARTS:,} parts. Ask for it in several messages.")
    header, body = _header_and_body(raw)
    fields = fields_in(decode(header))
    declared = fields.get("content-type", [""])[0]
    content_type = headers.keyword(declared)
    if not _CONTENT_TYPE.fullmatch(content_type):
        content_type = default_type
    entity = Entity(fields, content_type, headers.parameters(declared))

    if content_type.startswith("multipart/"):
        child_type = "message/rfc822" if content_type == "multipart/digest" else "text/plain"
        entity.children = [
            _entity(section, child_type, depth=depth + 1, numbers=numbers)
            for section in _sections(body, entity.parameters.get("boundary", ""))
        ]
        if entity.children:
            return entity
        entity.content_type = "text/plain"  # its boundary never comes, and the words must not be lost
    entity.content = _transfer_decoded(body, headers.keyword(entity.first("content-transfer-encoding")))
    return entity


def _header_and_body(raw: bytes) -> tuple[bytes, bytes]:
    found = _HEADER.match(raw, 0, MAX_HEADER_BYTES + 1)
    end = found.end() if found else 0
    if end > MAX_HEADER_BYTES:
        raise Unreadable(f"The message has over {MAX_HEADER_BYTES:,} bytes of headers. Ask for it to be sent again.")
    gap = _LINE_END.match(raw, end)
    return raw[:end], raw[gap.end() if gap else end :]


def _sections(body: bytes, boundary: str) -> Iterator[bytes]:
    if not boundary:
        return
    body, delimiter = b"\n" + body, b"\n--" + boundary.strip().encode()
    start, position = None, 0
    while (found := body.find(delimiter, position)) >= 0:
        position = found + len(delimiter)
        if line := _DELIMITER_END.match(body, position):
            if start is not None:
                yield body[start:found].removesuffix(b"\r")
            if line[1]:
                return
            start = line.end()
    if start is not None:
        yield body[start:]


def _transfer_decoded(body: bytes, encoding: str) -> bytes:
    if encoding == "base64":
        return headers.from_base64(body)
    return binascii.a2b_qp(body) if encoding == "quoted-printable" else body
