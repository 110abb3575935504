"""Sharing out, between workers, the cases that the models owe an answer."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from csassist.models import Case, Family, Prediction, Site
from csassist.queries.datasets.texts import customer_messages

CLAIM = timedelta(seconds=30)
# A case asked for by a host whose clock is a little ahead must not look claimed.
CLOCK_SLACK = timedelta(seconds=5)


@transaction.atomic
def claim_cases_to_score(limit: int) -> list[Case]:
    """The newest active cases, or when none waits, closed ones.

    A claim moves `scoring_asked_at` into the future. No lock is held while the models work, and the cases of a worker
    that dies fall due again by themselves.
    """
    now = timezone.now()
    due = Case.objects.select_for_update(skip_locked=True).filter(scoring_asked_at__lte=now + CLOCK_SLACK)
    active = due.filter(status__in=Case.ACTIVE).order_by("-updated_at")
    cases = list(active[:limit]) or list(due.order_by("scoring_asked_at")[:limit])
    Case.objects.filter(pk__in=[case.pk for case in cases]).update(scoring_asked_at=now + CLAIM)
    for case in cases:
        case.scoring_asked_at = now + CLAIM
    return cases


def cases_missed_by(family: Family) -> QuerySet[Case]:
    """Active cases whose turn came while this model could not answer."""
    return Case.objects.filter(
        Exists(customer_messages().filter(case=OuterRef("pk"))),
        ~Exists(Prediction.objects.filter(case=OuterRef("pk"), family=family)),
        status__in=Case.ACTIVE,
        scoring_asked_at=None,
    )


@transaction.atomic
def ask_for_scoring(cases: QuerySet[Case]) -> None:
    Site.lock()
    cases.update(scoring_asked_at=timezone.now())
