"""What "Why?" shows beside a case's label."""

from typing import NamedTuple

from csassist.models import Case, Explanation, Family, Label
from csassist.queries.health import silent_worker_queues


class Why(NamedTuple):
    label: Label
    explanation: Explanation | None

    @property
    def has_worker(self) -> bool:
        return "scoring" not in silent_worker_queues()


def why(case: Case) -> Why | None:
    """About the model's first guess, whether or not the case has that label."""
    prediction = case.predictions.filter(family=Family.MAIL).select_related("explanation").order_by("pk").last()
    if not (prediction and prediction.ranking):
        return None
    label = Label.objects.filter(pk=prediction.ranking[0][0]).first()
    return Why(label, getattr(prediction, "explanation", None)) if label else None
