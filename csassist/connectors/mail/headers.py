"""The values of header fields. Every function takes any string, and none raises."""

import binascii
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import groupby
from urllib.parse import unquote_to_bytes

from csassist.connectors.mail.charsets import decode, one_line
from csassist.connectors.mail.records import Address

MAX_ADDRESS_LENGTH = 254
MAX_NAME_LENGTH = 200
MAX_ID_LENGTH = 255
NOBODY = Address("", "")

_ENCODED_WORD = re.compile(r"=\?([^?\s*]*+)[^?\s]*+\?([bq])\?([^?]*+)\?=(?:\s++(?==\?))?", re.I)
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]+")
_QUOTED = r'"(?P<quoted>(?:[^"\\]|\\.)*+)"'
_ESCAPE = re.compile(r'\\(["\\()])')
_ADDRESS_TOKEN = re.compile(
    rf"{_QUOTED}(?!@)|\((?P<comment>(?:[^()\\]|\\.|\([^()]*+\))*+)\)|<(?P<angle>[^<>]*+)>|(?P<mark>[,;:])"
    r'|(?P<word>=\?[^?\s]*+\?[bBqQ]\?[^?]*+\?=|"[^"]*+"@[^\s,;<>()]++|(?:[^\s,;:<>()"\\]|\\.)++)'
)
_EMAIL = re.compile(r'(?:"[^"<>]++"|[^\s@<>(),;:"]++)@[^\s@<>(),;:"]++')
_ID = re.compile(r"<([^<>]*+)>")
_PARAMETER = re.compile(
    rf"(?<![\w*-])(?P<name>[\w-]++)(?:\*(?P<index>[0-9]{{1,3}}))?(?P<extended>\*)?\s*+=\s*+"
    rf"(?:{_QUOTED}|(?P<bare>(?:(?!\s[\w-]++=)[^;])*))"
)


def from_base64(data: bytes) -> bytes:
    """Tolerates what mailers really send: missing padding, a cut end, several padded runs in a row."""
    runs = (_NOT_BASE64.sub(b"", run) for run in re.findall(rb"[^=]+", data.translate(None, b"\r\n")))
    return b"".join(binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs)


def readable(value: str) -> str:
    """One line of text, with RFC 2047's encoded words decoded."""
    if "=?" not in value:
        return one_line(value)
    # Neighbours are joined before decoding, since mailers split a character between two words.
    runs = groupby(_pieces(value), key=lambda piece: piece[0])
    return one_line("".join(decode(b"".join(data for _, data in run), charset) for charset, run in runs))


def _pieces(value: str) -> Iterator[tuple[str, bytes]]:
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        if word.start() > position:
            yield "", value[position : word.start()].encode()
        charset, encoding, data = word[1].lower(), word[2].lower(), word[3].encode()
        yield charset, from_base64(data) if encoding == "b" else binascii.a2b_qp(data, header=True)
        position = word.end()
    yield "", value[position:].encode()


def addresses(value: str) -> tuple[Address, ...]:
    """The usable addresses of an address list, each once."""
    found: dict[str, Address] = {}
    for address in _mailboxes(value):
        if address.email:
            found.setdefault(address.email, address)
    return tuple(found.values())


def first_address(value: str) -> Address:
    """The first usable address, or else only a name, as in "MAILER-DAEMON <>"."""
    return next((address for address in _mailboxes(value) if address.email or address.name), NOBODY)


def _mailboxes(value: str) -> Iterator[Address]:
    words: list[str] = []
    email = comment = ""
    for token in _ADDRESS_TOKEN.finditer(value):
        kind, text = token.lastgroup, _ESCAPE.sub(r"\1", token[token.lastgroup or 0])
        if kind == "comment":
            comment = text
        elif kind == "angle":
            # What is in brackets is the address, even when the name looks like one.
            email = _email(re.sub(r"\([^()]*+\)", "", text).rpartition(":")[2]) or email
        elif kind == "word" and not email and not text.startswith("=?") and (bare := _email(text)):
            email = bare
        elif kind != "mark":
            words.append(text)
        elif email:
            yield _address(" ".join(words) or comment, email)
            words, email, comment = [], "", ""
        elif text == "," and words:
            words.append(",")  # part of an unquoted name, as in: Doe, Jane <jane@example.com>
        else:
            words = []  # a group's name
    yield _address(" ".join(words) or comment, email)


def _address(name: str, email: str) -> Address:
    return Address(readable(name.replace(" ,", ",")).strip("' ")[:MAX_NAME_LENGTH], email)


def _email(text: str) -> str:
    email = one_line(text).strip("'").lower()
    return email if len(email) <= MAX_ADDRESS_LENGTH and _EMAIL.fullmatch(email) else ""


def message_ids(value: str) -> list[str]:
    """The ids in a field, in order. Some mailers leave out the brackets, or fold a line inside an id."""
    words = value.replace(",", " ").split()
    written = _ID.findall(value) or [word for word in words if "@" in word or len(words) == 1]
    ids = (one_line(each).replace(" ", "").strip("<>")[:MAX_ID_LENGTH] for each in written)
    return [each for each in ids if each]


def first_id(value: str) -> str:
    return next(iter(message_ids(value)), "")


def date(value: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError, IndexError):
        return None


def keyword(value: str) -> str:
    """What a field says before its parameters and comments, lower-cased."""
    return re.split(r"[;(\s]", value, maxsplit=1)[0].strip('"').lower()


def parameters(value: str) -> dict[str, str]:
    """The name=value pairs of a MIME field, with RFC 2231's continuations and charsets resolved."""
    plain: dict[str, str] = {}
    sections: dict[str, dict[int, bytes]] = {}
    charsets: dict[str, str] = {}
    for found in _PARAMETER.finditer(value):
        name, index = found["name"].lower(), int(found["index"] or 0)
        text = found["bare"].strip('" \t') if found["quoted"] is None else _ESCAPE.sub(r"\1", found["quoted"])
        if not found["index"] and not found["extended"]:
            plain.setdefault(name, text)
            continue
        if found["extended"] and index == 0 and text.count("'") >= 2:
            charsets[name], _language, text = text.split("'", 2)
        sections.setdefault(name, {})[index] = unquote_to_bytes(text) if found["extended"] else text.encode()
    return plain | {
        name: decode(b"".join(data for _, data in sorted(pieces.items())), charsets.get(name, ""))
        for name, pieces in sections.items()
    }
