"""Sorts a mail's parts into body text and attachments."""

import mimetypes
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from csassist.connectors.mail import headers
from csassist.connectors.mail.html_text import html_to_text, text_to_html
from csassist.connectors.mail.mime import Entity
from csassist.connectors.mail.records import Part

MAX_FILE_NAME_LENGTH = 200

_TEXT_TYPES = ("text/plain", "text/html", "text/enriched", "text/watch-html", "text/x-amp-html")
_SHOWN_ID = re.compile(r"""cid:([^\s"'<>)]+)""", re.I)
_RESERVED_IN_FILE_NAMES = re.compile(r'[<>:"|?*]')


@dataclass(frozen=True)
class Body:
    text: str
    html: str
    attachments: tuple[Part, ...]


def read_body(mail: Entity) -> Body:
    pieces = _rendering(mail, "text/plain")
    text = "\n\n".join(filter(None, (_as_text(piece).strip("\n").rstrip() for piece in pieces)))
    pieces = _rendering(mail, "text/html")
    html = "\n".join(map(_as_html, pieces)) if any(piece.content_type == "text/html" for piece in pieces) else ""
    files = (leaf for leaf in mail.leaves() if not _is_body_text(leaf))
    shown_ids = {unquote(content_id) for content_id in _SHOWN_ID.findall(html)}
    return Body(text, html, tuple(_part(leaf, number, shown_ids) for number, leaf in enumerate(files, 1)))


def _rendering(entity: Entity, preferred_type: str) -> list[Entity]:
    """The parts that together make the body, taking the preferred type wherever there is a choice."""
    if not entity.children:
        return [entity] if _is_body_text(entity) and entity.content.strip() else []
    renderings = [pieces for child in entity.children if (pieces := _rendering(child, preferred_type))]
    if entity.content_type == "multipart/alternative" and renderings:
        return max(reversed(renderings), key=lambda pieces: _suitability(pieces[0], preferred_type))
    return [piece for pieces in renderings for piece in pieces]


def _suitability(piece: Entity, preferred_type: str) -> tuple[bool, bool]:
    return piece.content_type == preferred_type, piece.content_type in ("text/plain", "text/html")


def _is_body_text(leaf: Entity) -> bool:
    return leaf.content_type in _TEXT_TYPES and _disposition(leaf) != "attachment" and not _given_name(leaf)


def _as_text(piece: Entity) -> str:
    if piece.content_type.endswith("html"):
        return html_to_text(piece.text())
    if piece.parameters.get("format", "").lower() == "flowed":
        return _unflowed(piece.text(), delete_space=piece.parameters.get("delsp", "").lower() == "yes")
    return piece.text()


def _as_html(piece: Entity) -> str:
    return piece.text() if piece.content_type == "text/html" else text_to_html(_as_text(piece))


def _unflowed(text: str, *, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next line of the same quoting depth."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, words = len(line) - len(words), words.removeprefix(" ")
        if depth != open_depth or words == "-- " or not words:
            pieces.append("\n" + (">" * depth + " " if depth else ""))
        flows = words.endswith(" ") and words.strip() not in ("--", "")
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)


def _part(leaf: Entity, number: int, shown_ids: set[str]) -> Part:
    content_id = headers.first_id(leaf.first("content-id"))
    # Mailers call a PDF inline and a pictured logo an attachment, so go by what the body shows.
    inline = content_id in shown_ids
    return Part(_file_name(leaf, number), leaf.content_type, leaf.content, content_id, inline)


def _disposition(leaf: Entity) -> str:
    return headers.keyword(leaf.first("content-disposition"))


def _given_name(leaf: Entity) -> str:
    return headers.parameters(leaf.first("content-disposition")).get("filename") or leaf.parameters.get("name", "")


def _file_name(leaf: Entity, number: int) -> str:
    written = headers.readable(_given_name(leaf) or leaf.first("content-location"))
    name = _RESERVED_IN_FILE_NAMES.sub("_", written.replace("\\", "/").rpartition("/")[2]).strip(". ")
    if not name:
        return f"attachment-{number}{mimetypes.guess_extension(leaf.content_type) or ''}"
    if len(name) <= MAX_FILE_NAME_LENGTH:
        return name
    suffix = PurePosixPath(name).suffix[:20]
    return name[: MAX_FILE_NAME_LENGTH - len(suffix)] + suffix
