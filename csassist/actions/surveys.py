"""Asking the training worker to look through the stored mail."""

from datetime import timedelta

from django.utils import timezone

from csassist import jobs, live
from csassist.models import Survey


def ask_for_survey(kind: Survey.Kind, *, unless_within: timedelta = timedelta()) -> Survey:
    survey, now = Survey.objects.get_or_create(kind=kind)[0], timezone.now()
    if not survey.asked_at and not (survey.done_at and now - survey.done_at < unless_within):
        survey.asked_at = now
        survey.save(update_fields=["asked_at"])
        jobs.enqueue("training.survey")
    return survey


def end_survey(survey: Survey, *, error: str = "") -> None:
    Survey.objects.filter(pk=survey.pk).update(asked_at=None, done_at=timezone.now(), error=error)
    live.publish(survey.kind, to=[live.MANAGERS])
