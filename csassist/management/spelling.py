"""The options that settle what a file leaves open, for every command that reads a table."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from django.utils import timezone

if TYPE_CHECKING:
    from csassist.connectors.tables import Spelling


def add_spelling_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table")
    group.add_argument(
        "--map", action="append", default=[], type=_rename, metavar="THEIRS=OURS", help="rename a column; repeatable"
    )
    group.add_argument("--date-order", choices=["dmy", "mdy", "ymd"], help="how to read 03/04/2026")
    group.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark in 1.234 or 1,234")
    group.add_argument("--time-zone", type=_zone, metavar="ZONE", help="of times that name none (default: the site's)")
    group.add_argument("--encoding", type=_encoding, help="such as cp1250 (default: worked out from the file)")
    group.add_argument("--sheet", help="the sheet to read, when several of a workbook fit")


def spelling_from(options: Mapping[str, Any]) -> "Spelling":
    from csassist.connectors.tables import Spelling

    return Spelling(
        zone=options["time_zone"] or timezone.get_default_timezone(),
        date_order=options["date_order"],
        decimal=options["decimal"],
        encoding=options["encoding"],
        sheet=options["sheet"],
        renames=dict(options["map"]),
    )


def _rename(text: str) -> tuple[str, str]:
    theirs, _, ours = text.rpartition("=")
    if not (theirs and ours):
        raise ArgumentTypeError("give the file's header, then ours, as in 'Account no=customer_id'")
    return theirs, ours


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ArgumentTypeError(f"{name} is unknown; use a name such as Europe/Stockholm") from None


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise ArgumentTypeError(f"{name} is unknown; use a name such as utf-8 or cp1252") from None
    return name
