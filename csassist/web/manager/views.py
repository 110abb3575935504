from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from csassist.actions.configuration import save_setting
from csassist.actions.training import put_in_service, start_training
from csassist.models import Family, ModelVersion, Site
from csassist.queries.versions import overview
from csassist.web.http import Request, is_htmx
from csassist.web.manager.forms import SiteForm


def models(request: Request) -> HttpResponse:
    template = "manager/models.html#families" if is_htmx(request) else "manager/models.html"
    return render(request, template, {"families": overview()})


@require_POST
def train(request: Request, family: str) -> HttpResponse:
    if family not in Family.values:
        raise Http404
    start_training(Family(family), by=request.user)
    return models(request)


@require_POST
def use_version(request: Request, pk: int) -> HttpResponse:
    put_in_service(get_object_or_404(ModelVersion, pk=pk).pk, by=request.user)
    return models(request)


def hours(request: Request) -> HttpResponse:
    form = SiteForm(request.POST or None, instance=Site.get())
    if form.is_valid():
        save_setting(form.save, by=request.user)
        messages.success(request, "Saved. The deadlines of open cases follow the new hours.")
        return redirect("manager:hours")
    return render(request, "manager/hours.html", {"form": form, "zone": timezone.get_default_timezone_name()})
