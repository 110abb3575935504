"""Searching and choosing scenarios, and ticking off their steps, alike for a case and a call."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from csassist.actions.steps import tick_step
from csassist.models import Call, Case, Decision, Scenario
from csassist.queries.search import matching_scenarios
from csassist.web.http import Request, number

RESULTS = 6


def search_results(request: Request, about: Case | Call) -> HttpResponse:
    typed = request.GET.get("words", "")
    context = {"about": about, "is_case": isinstance(about, Case), "url": request.path, "typed": typed}
    return render(request, "agent/_scenario_results.html", context | {"found": matching_scenarios(typed, RESULTS)})


def chosen_in(request: Request) -> dict[str, Any]:
    return {
        "scenario": get_object_or_404(Scenario, pk=number(request.POST.get("scenario"))),
        "how": Decision.How.SEARCHED if request.POST.get("searched") else Decision.How.CHOSEN,
    }


def tick(request: Request, about: Case | Call) -> HttpResponse:
    tick_step(about, request.POST["step"], is_done="done" in request.POST)
    return HttpResponse(status=204)
