"""A real `csassist serve` on data of its own, and the phone system and mail gateway that talk to it."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from email.message import EmailMessage
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import httpx
import psycopg2

CSASSIST = (sys.executable, "-P", "-m", "csassist")
PATIENCE_SECONDS = 120


class ScratchSite:
    process: subprocess.Popen[str]

    def __init__(self, folder: Path, environment: Mapping[str, str], program: Sequence[str]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder, self.environment, self.program = folder, environment, program
        self.log = folder / "serve.log"
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE_SECONDS, trust_env=False)

    def run(self, *arguments: str) -> str:
        """Run a command on the site's data, and return what it prints."""
        command = [*self.program, *arguments]
        return subprocess.check_output(command, env=self.environment, cwd=self.folder, text=True).strip()

    def start(self, *, web_only: bool = False) -> None:
        """Return when the site answers and each of its workers has been heard from."""
        command = [*self.program, "serve", "--port", str(self.port), *["--web-only"] * web_only]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=subprocess.PIPE, stderr=log, text=True
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if not self.http.get("/healthz").json()["silent_workers"] or web_only:
                    return
            time.sleep(0.1)
        raise RuntimeError(f"The site did not start:\n{self.log.read_text()}")

    def stop(self) -> None:
        self.process.terminate()
        self.wait_for_every_process()

    def wait_for_every_process(self) -> None:
        """The children of `serve` share its standard output, which so closes only when the last has ended."""
        self.process.communicate(timeout=PATIENCE_SECONDS)

    def connect_gateways(self) -> None:
        self.http.headers["Authorization"] = f"Bearer {self.run('create_token', 'gateways')}"

    def post_mail(self, mail: EmailMessage) -> int:
        """Hand in a message, and return the number of its case."""
        response = self.http.post("/api/v1/mail", content=bytes(mail), headers={"Content-Type": "message/rfc822"})
        return response.raise_for_status().json()["case_id"]

    def post_call_event(self, event: str, call_id: str, **fields: str) -> None:
        self.http.post("/api/v1/cti", json={"event": event, "callId": call_id, **fields}).raise_for_status()


@contextmanager
def scratch_site(
    *, database_url: str = "", redis_url: str = "", program: Sequence[str] = CSASSIST, **variables: str
) -> Iterator[ScratchSite]:
    """An empty site, not yet started. On PostgreSQL it gets a new database beside the one named."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="csassist-site-")))
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("CSASSIST_")}
        own = {
            "CSASSIST_DATA_DIR": str(folder / "data"),
            "CSASSIST_SECRET_KEY": secrets.token_urlsafe(),
            "DATABASE_URL": database_url and stack.enter_context(_new_database(database_url)),
            "REDIS_URL": redis_url,
        }
        site = ScratchSite(folder, inherited | own | variables, program)
        try:
            yield site
        finally:
            site.http.close()
            if hasattr(site, "process") and site.process.poll() is None:
                site.stop()


@contextmanager
def _new_database(server_url: str) -> Iterator[str]:
    name = f"csassist_scratch_{secrets.token_hex(4)}"
    with closing(psycopg2.connect(server_url, dbname="postgres")) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")
