"""Merging and retiring a label."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from csassist.actions.labels import merge_label, retire_label, revive_label
from csassist.models import Label
from csassist.web.http import Request, number


def merge(request: Request, pk: int) -> HttpResponse:
    label = get_object_or_404(Label, pk=pk)
    if request.method != "POST":
        form = forms.Form()
        form.fields["into"] = forms.ModelChoiceField(Label.objects.exclude(pk=pk), empty_label=None)
        confirm = f"Merge {label}, with its cases and examples? This cannot be undone."
        return render(request, "parts/ask.html", {"title": f"Merge {label} into", "confirm": confirm, "form": form})
    into = get_object_or_404(Label.objects, pk=number(request.POST.get("into")))
    merge_label(label, into=into, by=request.user)
    messages.success(request, f"Merged {label} into {into}.")
    return HttpResponse(status=204, headers={"HX-Redirect": reverse("manager:labels")})


@require_POST
def retire(request: Request, pk: int) -> HttpResponse:
    label = get_object_or_404(Label, pk=pk)
    if "revive" in request.POST:
        revive_label(label, by=request.user)
        messages.success(request, f"{label} is in use again. Train the mail model if it was trained without it.")
    else:
        retire_label(label, by=request.user)
        messages.success(request, f"Retired {label}. Old cases keep it.")
    return redirect("manager:labels")
