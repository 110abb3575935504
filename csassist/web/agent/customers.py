"""A customer's page, and writing to someone first."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from csassist import access
from csassist.actions.writing import start_case
from csassist.errors import Refused
from csassist.models import Contact, Customer, Mailbox, Queue, User
from csassist.queries.customers import journey
from csassist.web.http import Request, number

JOURNEY_LENGTH = 100


def _visible(user: User, pk: int) -> Customer:
    found = get_object_or_404(Customer, pk=pk)
    if not access.can_see_customer(user, found):
        raise Http404
    return found


def customer(request: Request, pk: int) -> HttpResponse:
    found = _visible(request.user, pk)
    context = {"customer": found, "journey": journey(found, request.user, length=JOURNEY_LENGTH)}
    return render(request, "agent/customer.html", context)


class FirstMessageForm(forms.Form):
    to = forms.CharField(max_length=500, widget=forms.TextInput({"autofocus": True, "inputmode": "email"}))
    subject = forms.CharField(max_length=500)
    queue = forms.ModelChoiceField(Queue.objects.none(), empty_label=None, help_text="Where their answer will arrive.")
    mailbox = forms.ModelChoiceField(Mailbox.objects.exclude(smtp_host=""), label="From", empty_label=None)

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["queue"].queryset = access.visible_queues(user)  # type: ignore[attr-defined]


def write_first(request: Request) -> HttpResponse:
    if not Mailbox.objects.exclude(smtp_host="").exists():
        raise Refused("No mailbox can send mail yet. An admin adds one under Mailboxes.")
    known = _visible(request.user, number(request.GET["customer"])) if "customer" in request.GET else None
    address = known.contacts.filter(kind=Contact.Kind.EMAIL).first() if known else None
    form = FirstMessageForm(request.user, request.POST or None, initial={"to": address})
    if form.is_valid():
        try:
            return redirect("agent:case", start_case(**form.cleaned_data, customer=known, by=request.user).pk)
        except Refused as refusal:
            form.add_error("to", str(refusal))
    return render(request, "agent/write_first.html", {"form": form, "customer": known})
