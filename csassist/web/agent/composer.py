"""Writing on a case, and what can be done about a message that has not left."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from csassist.actions.delivery import cancel_message, retry_message
from csassist.actions.drafts import attach_files, discard_draft, remove_upload, save_draft
from csassist.actions.writing import Stale, send_draft
from csassist.errors import Refused
from csassist.models import Case, Draft
from csassist.queries.conversation import draft_for, newest_message_id
from csassist.web.agent import desk
from csassist.web.http import Request, number

MAX_TEXT_LENGTH = 500_000


class DraftForm(forms.Form):
    mode = forms.ChoiceField(choices=Draft.Mode.choices)
    text = forms.CharField(required=False, strip=False, max_length=MAX_TEXT_LENGTH)
    to = forms.CharField(required=False, max_length=10_000)
    cc = forms.CharField(required=False, max_length=10_000)
    seen_message = forms.IntegerField(min_value=0, max_value=10**18)


def _saved(request: Request, case: Case) -> Draft:
    form = DraftForm(request.POST)
    if not form.is_valid():
        raise Refused(" ".join(f"{field}: {errors[0]}" for field, errors in form.errors.items()))
    form.cleaned_data["text"] = form.cleaned_data["text"].replace("\r\n", "\n")
    return save_draft(case, by=request.user, **form.cleaned_data)


def _composer(request: Request, case: Case, draft: Draft, **more: Any) -> HttpResponse:
    return render(request, "agent/_composer.html", {"case": case, "draft": draft, "has_focus": True, **more})


@require_POST
def draft(request: Request, pk: int) -> HttpResponse:
    """Save what is written, and perhaps switch to another of reply, note and forward."""
    case = desk.visible_case(request, pk)
    _saved(request, case)
    if (mode := request.POST.get("switch_to")) in Draft.Mode.values:
        return _composer(request, case, draft_for(case, request.user, mode))
    return HttpResponse(status=204)


@require_POST
def files(request: Request, pk: int) -> HttpResponse:
    saved = _saved(request, desk.visible_case(request, pk))
    remove_upload(number(request.POST.get("remove")), by=request.user)
    if saved.pk:
        attach_files(saved, request.FILES.getlist("files"))
    return render(request, "agent/_composer.html#uploads", {"case": saved.case, "draft": saved})


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    case = desk.visible_case(request, pk)
    if (mode := request.POST.get("mode", "")) in Draft.Mode.values:
        discard_draft(case, by=request.user, mode=mode)
    return _composer(request, case, draft_for(case, request.user))


@require_POST
def send(request: Request, pk: int) -> HttpResponse:
    case = desk.visible_case(request, pk)
    saved, close = _saved(request, case), "close" in request.POST
    try:
        send_draft(saved, close=close)
    except Stale as held:
        saved.seen_message = newest_message_id(case)
        response = _composer(request, case, saved, held=held)
        response["HX-Trigger"] = f"case-{pk}"
        return response
    if close and saved.mode == Draft.Mode.REPLY:
        return desk.put_away(request, f"Answered and closed case {pk}.")
    response = desk.opened(request, pk)
    response["HX-Trigger"] = "cases"
    return response


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    message = desk.visible_message(request, pk)
    retry_message(pk, by=request.user)
    return desk.changed(request, message.case_id)


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    message = desk.visible_message(request, pk)
    cancel_message(pk, by=request.user)
    return desk.changed(request, message.case_id)
