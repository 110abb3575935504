import json
from argparse import ArgumentParser
from typing import Any

from csassist.management.base import SiteCommand
from csassist.queries.exports import exported_cases


class Command(SiteCommand):
    help = "Print a JSON line for each case."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=["cases"])

    def handle(self, **options: Any) -> None:
        for case in exported_cases():
            self.stdout.write(json.dumps(case))
