"""Groups of similar cases that found no scenario."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from csassist.actions.gaps import dismiss_gap
from csassist.actions.surveys import ask_for_survey
from csassist.models import Family, Survey
from csassist.queries.gaps import LOOKS_BACK, open_gaps
from csassist.queries.health import silent_worker_queues
from csassist.queries.versions import families_in_service
from csassist.web.http import Request, is_htmx, number

DESCRIBED_BY = 3


def page(request: Request) -> HttpResponse:
    if request.method == "POST":
        ask_for_survey(Survey.Kind.GAPS)
    context = {
        "gaps": open_gaps(request.user),
        "days": LOOKS_BACK.days,
        "survey": Survey.objects.filter(kind=Survey.Kind.GAPS).first(),
        "has_model": Family.SCENARIOS in families_in_service(),
        "has_worker": "training" not in silent_worker_queues(),
    }
    return render(request, "manager/gaps.html#gaps" if is_htmx(request) else "manager/gaps.html", context)


@require_POST
def dismiss(request: Request, pk: int) -> HttpResponse:
    dismiss_gap(pk, by=request.user)
    return HttpResponse(status=204, headers={"HX-Trigger": "gaps"})


def scenario_from_gap(request: Request) -> dict[str, str]:
    """A first draft, from the group of the case in `like`. A case outlasts a regrouping, where a gap does not."""
    like = number(request.GET.get("like"))
    for found in open_gaps(request.user) if like else []:
        if like in [case.pk for case in found.cases]:
            said = dict.fromkeys(text for _, text in found.examples[:DESCRIBED_BY])
            key = "-".join(found.gap.words[:3])
            return {"title": found.cases[0].subject[:300], "key": key, "description": "\n".join(said)}
    return {}
