import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from csassist.connectors.mail.files import mail_files
from csassist.connectors.mail.parse import Unreadable, read_mail
from csassist.errors import Refused
from csassist.management.base import SiteCommand


class Command(SiteCommand):
    help = "Print a JSON line for each message, as intake reads it. Nothing is stored."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=".eml, mbox, Maildir or a folder")

    def handle(self, *, files: list[Path], **options: Any) -> None:
        faults = []
        for origin, raw in (message for path in files for message in mail_files(path)):
            try:
                mail = read_mail(raw)
            except Unreadable as error:
                faults.append(f"{origin}: {error}")
                continue
            reading = {
                "from": mail.sender.email,
                "subject": mail.subject,
                "text": mail.text,
                "reply": mail.reply,
                "attachments": [part.name for part in mail.attachments],
                "kind": mail.kind,
            }
            self.stdout.write(json.dumps(reading))
        if faults:
            raise Refused("\n".join(faults))
