"""A mailbox's settings. Secrets come in, are sealed, and never go back to the browser."""

import re
from copy import copy
from typing import Any

from django import forms
from django.utils import timezone

from csassist.actions.mailboxes.setup import put_into_effect
from csassist.connectors.mail.oauth import PROVIDERS
from csassist.connectors.mail.servers import is_private
from csassist.models import Mailbox
from csassist.sealing import seal
from csassist.web.forms import Checklist

SECRETS = ("password", "client_secret", "smtp_password")
HOST = re.compile(r"[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*|[\w-]{1,63}(\.[\w-]{1,63})*\.?", re.ASCII)


class FolderField(forms.ChoiceField):
    """Only the server knows which folders there are."""

    def valid_value(self, value: str) -> bool:
        return "\0" not in value


class FoldersField(FolderField, forms.MultipleChoiceField):
    widget = Checklist


def _secret(label: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, required=False, strip=False, max_length=1000, widget=widget)


class MailboxForm(forms.ModelForm[Mailbox]):
    password = _secret("Password")
    client_secret = _secret("Client secret")
    smtp_password = _secret("SMTP password")
    send_only = forms.BooleanField(label="Only send from this address", required=False)
    folders = FoldersField(
        required=False, initial=["INBOX"], help_text="Test the connection to see the server's folders."
    )
    sent_folder = FolderField(required=False, help_text="Replies written in other mail programs join their cases.")

    class Meta:
        model = Mailbox
        fields = [
            *("address", "name", "sign_in", "username", "tenant", "client_id"),
            *("imap_host", "imap_port", "imap_security", "folders", "sent_folder"),
            *("start_at", "loads_history", "marks_read", "quiet_hours"),
            *("smtp_host", "smtp_port", "smtp_security", "smtp_signs_in", "smtp_username", "sends_per_minute"),
        ]
        widgets = {"start_at": forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")}
        help_texts = {
            "username": "Leave empty to use the address.",
            "tenant": "The directory (tenant) ID.",
            "imap_host": "Leave empty for the usual server of Microsoft 365 or Gmail.",
            "smtp_host": "Leave empty for the usual server of Microsoft 365 or Gmail, or else not to send.",
            "start_at": "Mail that arrived from then on opens cases.",
            "quiet_hours": "0 turns this alert off.",
            "smtp_signs_in": "Untick for a relay that needs no sign-in.",
            "smtp_username": "Only if sending has an account of its own.",
            "sends_per_minute": "The provider's limit. Replies to many cases at once use four fifths of it.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.stored = copy(self.instance)
        self.initial["send_only"] = bool(self.stored.pk and not self.stored.imap_host)
        for name in SECRETS:
            if getattr(self.stored, name):
                self.fields[name].help_text = "Leave empty to keep the stored one."
        self.offer_folders([])

    def offer_folders(self, found: list[str]) -> None:
        names = filter(None, ["INBOX", *self["folders"].value(), self["sent_folder"].value(), *found])
        choices = [(name, name) for name in dict.fromkeys(names)]
        self.fields["folders"].widget.choices = choices
        self.fields["sent_folder"].widget.choices = [("", "None"), *choices]

    @property
    def keeps_grant(self) -> bool:
        """Whether the stored tokens are still for this account, and go to no new server."""
        old, new = self.stored, self.instance
        same = all(getattr(old, name) == getattr(new, name) for name in ("sign_in", "tenant", "client_id", "login"))
        return bool(old.pk) and same and _hosts(new, "client_secret") <= _hosts(old, "client_secret")

    def clean_address(self) -> str:
        return self.cleaned_data["address"].lower()

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        values = self.cleaned_data
        provider = PROVIDERS.get(values["sign_in"])
        for name in ("imap_host", "smtp_host"):
            values[name] = values[name].lower() or getattr(provider, name, "")
        if values["send_only"]:
            values["imap_host"] = ""
        planned = Mailbox(**{name: values[name] for name in self.Meta.fields})
        for name, fault in (self._faults(planned) | self._take_secrets(planned)).items():
            self.add_error(name, fault)

    def save(self, commit: bool = True) -> Mailbox:
        mailbox = super().save()
        put_into_effect(mailbox, keep_grant=self.keeps_grant, is_new_source=mailbox.imap_host != self.stored.imap_host)
        return mailbox

    def _faults(self, box: Mailbox) -> dict[str, str]:
        needed = ["smtp_host"] if self.cleaned_data["send_only"] else ["imap_host", "folders"]
        needed += ["client_id"] if box.sign_in in PROVIDERS else []
        needed += ["tenant"] if box.sign_in.startswith("microsoft") else []
        faults = {name: "This is needed." for name in needed if not getattr(box, name)}
        for name in ("imap_host", "smtp_host"):
            if (host := getattr(box, name)) and not HOST.fullmatch(host):
                faults[name] = "Give only the server's name, such as mail.example.com."
        if box.sent_folder in box.folders:
            faults["sent_folder"] = "This is also ticked above, where customers' mail arrives. Untick it there."
        if box.start_at.year < 1970 or box.start_at > timezone.now():
            faults["start_at"] = "Give a time between 1970 and now. Mail from before it never opens a case."
        return faults

    def _take_secrets(self, box: Mailbox) -> dict[str, str]:
        """Seal what was typed onto the mailbox, forget what it no longer uses, and return the faults."""
        faults = {}
        for name in SECRETS:
            typed, stored, uses = self.cleaned_data[name], getattr(self.stored, name), _uses(box, name)
            setattr(self.instance, name, (seal(typed) or stored) if uses else "")
            is_moved = box.sign_in != self.stored.sign_in and name == "client_secret"
            if uses and not (typed or stored):
                faults[name] = "This is needed."
            elif uses and not typed and (is_moved or _hosts(box, name) - _hosts(self.stored, name)):
                faults[name] = "Enter it again, as it would now go to another server."
            for protocol in uses:
                if not is_private(getattr(box, f"{protocol}_host"), getattr(box, f"{protocol}_security")):
                    faults[f"{protocol}_security"] = "A password is never sent unencrypted. Choose TLS or STARTTLS."
        return faults


def _uses(box: Mailbox, secret: str) -> list[str]:
    """The protocols over which a secret, or a token got with it, is sent."""
    main = "client_secret" if box.sign_in in PROVIDERS else "password"
    for_sending = box.smtp_signs_in and ("smtp_password" if box.smtp_username else main)
    used = {"imap": box.imap_host and main, "smtp": box.smtp_host and for_sending}
    return [protocol for protocol, name in used.items() if name == secret]


def _hosts(box: Mailbox, secret: str) -> set[str]:
    return {getattr(box, f"{protocol}_host") for protocol in _uses(box, secret)}
