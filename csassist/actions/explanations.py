"""Asking why the model gave a case its label, and hearing back."""

from collections.abc import Sequence

from csassist import jobs, live
from csassist.errors import Refused
from csassist.models import Case, Explanation, Family, Queue


def ask_why(case: Case) -> None:
    prediction = case.predictions.filter(family=Family.MAIL).order_by("pk").last()
    if prediction is None or not prediction.ranking:
        raise Refused("No model has labelled this case, so there is nothing to explain.")
    Explanation.objects.update_or_create(prediction=prediction, defaults={"words": None, "error": ""})
    jobs.enqueue("scoring.explain")


def record_explanation(explanation: Explanation, case: Case, words: Sequence[str], *, error: str = "") -> None:
    Explanation.objects.filter(pk=explanation.pk).update(words=words, error=error)
    live.publish(f"case-{case.pk}", to=[live.queue(case.queue_id or Queue.triage().pk)])


def ask_for_missing_explanations() -> None:
    if Explanation.objects.filter(words__isnull=True).exists():
        jobs.enqueue("scoring.explain")
