"""Whether the parts that the desk relies on are alive."""

from django.utils import timezone

from csassist.models import Heartbeat


def silent_worker_queues() -> list[str]:
    alive = set(Heartbeat.objects.filter(at__gt=timezone.now() - Heartbeat.SILENT_AFTER).values_list("pk", flat=True))
    return [worker_queue for worker_queue in Heartbeat.WORKER_QUEUES if worker_queue not in alive]
