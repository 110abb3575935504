"""Data on its way out. The keys are a public interface."""

from collections.abc import Iterator
from typing import Any

from csassist.models import Case


def exported_cases() -> Iterator[dict[str, Any]]:
    cases = Case.objects.filter(merged_into=None).select_related("label", "queue").prefetch_related("messages")
    for case in cases.order_by("pk").iterator(chunk_size=500):
        yield {
            "id": case.pk,
            "subject": case.subject,
            "status": case.status,
            "customer_email": case.customer_email or None,
            "label": case.label.name if case.label else None,
            "queue": case.queue.name if case.queue else None,
            "opened_at": case.opened_at.isoformat(),
            "follows": case.follows_id,
            "messages": [
                {
                    "message_id": message.message_id or None,
                    "kind": "note" if message.direction == "note" else message.kind,
                    "direction": message.direction,
                    "at": message.at.isoformat(),
                    "text": message.text,
                }
                for message in case.messages.all()
            ],
        }
