"""Looking after trained versions: how careful they are, whether they drift, and the room that they take."""

from collections.abc import Sequence
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction

from csassist import live
from csassist.actions.routing import rescore_waiting_cases
from csassist.errors import Refused
from csassist.models import AuditEntry, Drift, Family, ModelVersion, Site, User
from csassist.models.site import PRECISION_FIELDS, PRECISIONS

ARCHIVES_KEPT = 10


@transaction.atomic
def set_precision(family: Family, percent: int, *, by: User) -> None:
    if percent not in PRECISIONS:
        raise Refused(f"Give the precision as a whole percentage from {PRECISIONS[0]} to {PRECISIONS[-1]}.")
    site = Site.lock()
    Site.objects.update(**{PRECISION_FIELDS[family]: percent})
    AuditEntry.record(f"precision.{family}", site, by=by, to=percent)
    rescore_waiting_cases()
    live.publish("models", to=[live.MANAGERS])


@transaction.atomic
def set_retraining(retraining: str, *, by: User) -> None:
    if retraining not in Site.Retraining.values:
        raise Refused(f"Choose one of {', '.join(Site.Retraining.values)}.")
    AuditEntry.record("retraining.set", Site.lock(), by=by, to=retraining)
    Site.objects.update(retraining=retraining)


def record_drift(version: ModelVersion, findings: Sequence[str]) -> None:
    if findings:
        Drift.objects.update_or_create(version=version, defaults={"findings": findings})
    else:
        Drift.objects.filter(version=version).delete()


@transaction.atomic
def prune_archives(family: str) -> None:
    """The newest stay, and so do the one in service and the one before it. Every version keeps its figures."""
    Site.lock()
    stored = ModelVersion.objects.filter(family=family, is_pruned=False)
    last_served = stored.exclude(served_at=None).order_by("-in_service", "-served_at")
    kept = [*stored.values_list("pk", flat=True)[:ARCHIVES_KEPT], *last_served.values_list("pk", flat=True)[:2]]
    doomed = stored.exclude(pk__in=kept)
    for archive in doomed.values_list("archive", flat=True):
        transaction.on_commit(partial(default_storage.delete, archive), robust=True)
    doomed.update(is_pruned=True)
