"""Mail on disk: a .eml file, an mbox, a Maildir, or a folder of these."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from csassist.connectors.mail.parse import MAX_MESSAGE_BYTES
from csassist.errors import Refused

# The time tells a separator from a sentence that begins with "From" and was not escaped.
_MBOX_SEPARATOR = re.compile(rb"From \S+ .{0,80}\d\d:\d\d.{0,40}\d{4}")
_MBOX_ESCAPE = re.compile(rb">+From ")
# One byte past the limit lets read_mail refuse a message without all of it being held in memory.
_MOST_BYTES = MAX_MESSAGE_BYTES + 1


def mail_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each message under `path`, one at a time, after words that say where it is."""
    is_empty = True
    try:
        for file in _files_under(path) if path.is_dir() else [path]:
            for message in _messages_in(file):
                is_empty = False
                yield message
    except OSError as error:
        raise Refused(f"{error.filename or path}: {error.strerror}. Check the path and its permissions.") from error
    if is_empty:
        raise Refused(f"{path} holds no mail. Give a .eml file, an mbox, a Maildir or a folder of .eml files.")


def _files_under(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root, onerror=_raise):
        is_maildir = "cur" in subfolders or "new" in subfolders
        # A Maildir's tmp holds deliveries that are not finished.
        subfolders[:] = sorted(name for name in subfolders if not (is_maildir and name == "tmp"))
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if file.parent.name in ("cur", "new") or file.suffix.lower() in (".eml", ".mbox") or file.name == "mbox":
                yield file


def _raise(error: OSError) -> None:
    raise error


def _messages_in(file: Path) -> Iterator[tuple[str, bytes]]:
    with file.open("rb") as stream:
        first_line = stream.readline(_MOST_BYTES)
        if file.suffix.lower() != ".eml" and _MBOX_SEPARATOR.match(first_line):
            for number, raw in enumerate(_mbox_messages(stream), 1):
                yield f"{file}, message {number}", raw
        else:
            yield str(file), first_line + stream.read(_MOST_BYTES - len(first_line))


def _mbox_messages(stream: BinaryIO) -> Iterator[bytes]:
    message = bytearray()
    for line in iter(partial(stream.readline, _MOST_BYTES), b""):
        if _MBOX_SEPARATOR.match(line):
            yield bytes(message)
            message.clear()
        elif len(message) < _MOST_BYTES:
            message += line[1:] if _MBOX_ESCAPE.match(line) else line
    yield bytes(message)
