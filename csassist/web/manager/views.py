from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from csassist.actions.configuration import save_setting
from csassist.models import Site
from csassist.web.http import Request
from csassist.web.manager.forms import SiteForm


def hours(request: Request) -> HttpResponse:
    form = SiteForm(request.POST or None, instance=Site.get())
    if form.is_valid():
        save_setting(form.save, by=request.user)
        messages.success(request, "Saved. The deadlines of open cases follow the new hours.")
        return redirect("manager:hours")
    return render(request, "manager/hours.html", {"form": form, "zone": timezone.get_default_timezone_name()})
