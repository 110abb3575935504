"""The embedded default's Celery broker: Kombu's folder of messages, made safe for processes that share it.

Kombu writes a message under its final name and takes it without a lock, so a worker can read half of one and die.
Here a message appears whole, by a rename, and belongs to whoever deletes it.
"""

import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Fan-out needs a shared table of bindings, whose file has the same race. Jobs go straight to their worker queue.
    supports_fanout = False

    def get_table(self, exchange: str) -> Any:
        return virtual.Channel.get_table(self, exchange)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:
        unfinished = Path(self.data_folder_out, f"{time.time_ns()}_{uuid4()}")
        unfinished.write_text(dumps(payload), encoding="utf-8")
        unfinished.rename(f"{unfinished}.{queue}.msg")

    def _get(self, queue: str) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            # Another worker was quicker, or a power cut left the file empty. The sweeper asks for that job again.
            with suppress(FileNotFoundError, ValueError):
                content = path.read_bytes()
                path.unlink()
                return loads(content)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
