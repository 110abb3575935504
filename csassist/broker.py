"""The embedded default's broker: Kombu's filesystem transport, made safe for processes that race."""

import hashlib
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    """Kombu writes a job in place, so a worker can read half of one, and die. Here every step is a rename."""

    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # A job only says "look now", so one that is already waiting is replaced, and no backlog of them builds up.
        job = hashlib.sha256(f"{message['headers'].get('task')} {message['body']}".encode()).hexdigest()
        private = self._private_file()
        private.write_text(dumps(message))
        private.replace(private.with_name(f"{job}.{queue}.msg"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # Another worker may be first, and a power cut may leave an empty file. Either way, look again next time.
        with suppress(FileNotFoundError, ValueError):
            oldest = min(Path(self.data_folder_in).glob(f"*.{queue}.msg"), key=lambda job: job.stat().st_mtime_ns)
            private = oldest.replace(self._private_file())
            text = private.read_text()
            private.unlink()
            return loads(text)
        raise Empty

    def _private_file(self) -> Path:
        return Path(self.data_folder_in) / f"{uuid.uuid4().hex}.tmp"


class Transport(filesystem.Transport):
    Channel = Channel
