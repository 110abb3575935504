"""SQLite has one writer, so a bulk load writes in short transactions, and lets others in between them."""

import time

from django.db import connection

BATCH_SECONDS = 0.15
# A writer that SQLite has turned away tries again at least this often in its first quarter second.
GAP_SECONDS = 0.05


def give_way() -> None:
    if connection.vendor == "sqlite":
        time.sleep(GAP_SECONDS)
