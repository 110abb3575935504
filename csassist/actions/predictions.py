"""Storing what the models answered, and acting on it where no person has."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q

from csassist import live
from csassist.actions.calls import announce_call
from csassist.actions.routing import reroute
from csassist.models import Call, Case, Prediction, Site


@live.batched()
@transaction.atomic
def record_case_predictions(scored: Sequence[tuple[Case, list[Prediction]]]) -> None:
    """A case that got a new message meanwhile keeps its request, and is scored again."""
    Site.lock()
    current = Case.objects.select_for_update().filter(pk__in=[case.pk for case, _ in scored]).order_by("pk")
    asked_at = dict(current.values_list("pk", "scoring_asked_at"))
    owed = [(case, predictions) for case, predictions in scored if asked_at.get(case.pk)]
    for case, predictions in owed:
        for prediction in predictions:
            prediction.case = case
    Prediction.objects.bulk_create(prediction for _, predictions in owed for prediction in predictions)
    answered = [case.pk for case, _ in owed if asked_at[case.pk] == case.scoring_asked_at]
    Case.objects.filter(pk__in=answered).update(scoring_asked_at=None)

    cases = Case.objects.filter(pk__in=[case.pk for case, _ in owed])
    reroute(cases.filter(Q(assignee=None, status__in=Case.ACTIVE) | Q(queue=None)))
    for case_id, queue_id in cases.filter(status__in=Case.ACTIVE).values_list("pk", "queue"):
        live.publish(f"case-{case_id}", to=[live.queue(queue_id)])


@transaction.atomic
def record_call_prediction(call: Call, prediction: Prediction) -> None:
    prediction.call = call
    prediction.save()
    call.refresh_from_db()
    announce_call(call)
