from argparse import ArgumentParser
from typing import Any

from csassist.actions.people import create_token
from csassist.management.base import SiteCommand
from csassist.models import ApiToken


class Command(SiteCommand):
    help = "Print a new API token, for `Authorization: Bearer`. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="what will use it")
        parser.add_argument(
            "--scope",
            action="append",
            choices=ApiToken.Scope.values,
            help="may be repeated (default: send mail, calls and events in)",
        )

    def handle(self, *, name: str, scope: list[str] | None, **options: Any) -> None:
        sending_in = [ApiToken.Scope.MAIL, ApiToken.Scope.CALLS, ApiToken.Scope.EVENTS]
        self.stdout.write(create_token(name[:200], scopes=scope or sending_in, by=None))
