"""Asking workers for a job by name, so that the web never imports them or torch.

A job only says "look now". What is to be done is in the database, where the sweeper finds whatever a broker loses.
"""

import logging
from functools import partial

from django.db import transaction

logger = logging.getLogger(__name__)


def enqueue(name: str, **arguments: int | str) -> None:
    """Send `<worker queue>.<task>` once the current transaction commits."""
    transaction.on_commit(partial(_send, name, arguments))


def _send(name: str, arguments: dict[str, int | str]) -> None:
    from csassist.celery import app  # Most commands send nothing, and start sooner without Celery.

    try:
        with app.connection_for_write(transport_options={"max_retries": 0}) as broker:
            app.send_task(name, kwargs=arguments, connection=broker, ignore_result=True)
    except Exception as error:  # The work is stored, so a broken broker must not fail the request.
        logger.warning("Could not ask for %s, which now waits for the sweeper: %s", name, error)
