"""The keyboard page for labelling stored mail."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from csassist.actions.labelling import answer_candidate, undo_answer
from csassist.actions.surveys import ask_for_survey
from csassist.models import Label, Survey
from csassist.queries import labelling
from csassist.queries.datasets.texts import customer_messages
from csassist.web.http import Request, is_htmx, number

RUNNING_LOW = 10
MOST_COUNTED = 1000
SURVEY_LASTS, SURVEY_LASTS_WHEN_LOW = timedelta(hours=1), timedelta(seconds=30)


def page(request: Request, text: str = "") -> HttpResponse:
    case, seen = labelling.next_to_label(request.user), labelling.seen_by(request.user)
    context: dict[str, Any] = {"case": case, "labels": Label.objects.all(), "last": seen.first(), "text": text}
    if case:
        shortlisted = labelling.shortlisted_cases().count()
        lasts = SURVEY_LASTS if shortlisted >= RUNNING_LOW else SURVEY_LASTS_WHEN_LOW
        ask_for_survey(Survey.Kind.CANDIDATES, unless_within=lasts)
        message = customer_messages().filter(case=case).first()
        context |= {"message": message, "guesses": labelling.guesses_for(case), "is_ranked": bool(shortlisted)}
    left = labelling.unlabelled_cases()[:MOST_COUNTED].count()
    context |= {"left": left, "has_more": left == MOST_COUNTED, "done": seen.exclude(decision=None).count()}
    return render(request, "manager/labelling.html#next" if is_htmx(request) else "manager/labelling.html", context)


@require_POST
def answer(request: Request, pk: int) -> HttpResponse:
    label = None if "skip" in request.POST else get_object_or_404(Label.objects, pk=number(request.POST.get("label")))
    was_open = answer_candidate(pk, label=label, by=request.user)
    return page(request, "" if was_open else f"Someone else got to case {pk} first, so it is as they left it.")


@require_POST
def undo(request: Request) -> HttpResponse:
    undo_answer(by=request.user)
    return page(request)
