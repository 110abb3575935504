"""What a mailbox signs in with, renewed when it is a token."""

import time
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from csassist.actions.mailboxes.leases import leased
from csassist.connectors.mail.oauth import PROVIDERS, Application, Revoked, Tokens
from csassist.connectors.mail.servers import Account, PassingFault
from csassist.errors import Refused
from csassist.models import AuditEntry, Grant, Intake, Mailbox, User
from csassist.sealing import seal, unseal

RENEW_EARLY = timedelta(minutes=5)
WAIT_SECONDS = 20


def imap_account(mailbox: Mailbox) -> Account:
    return _signed_in(mailbox, mailbox.imap_host, mailbox.imap_port, mailbox.imap_security)


def smtp_account(mailbox: Mailbox) -> Account:
    server = mailbox.smtp_host, mailbox.smtp_port, mailbox.smtp_security
    if not mailbox.smtp_signs_in:
        return Account(*server)
    if mailbox.smtp_username:
        return Account(*server, mailbox.smtp_username, unseal(mailbox.smtp_password))
    return _signed_in(mailbox, *server)


def application_of(mailbox: Mailbox) -> Application:
    return Application(PROVIDERS[mailbox.sign_in], mailbox.tenant, mailbox.client_id, unseal(mailbox.client_secret))


def connect_mailbox(mailbox: Mailbox, code: str, *, callback: str, by: User) -> None:
    """Finish the consent that an admin gave at the provider."""
    tokens = application_of(mailbox).redeem(code, callback=callback)
    if not tokens.refresh:
        raise Refused("The provider gave no lasting access. Allow the application offline access, and connect again.")
    with transaction.atomic():
        Grant.objects.update_or_create(mailbox=mailbox, defaults=_sealed(tokens))
        Intake.objects.filter(mailbox=mailbox).update(retry_at=timezone.now())
        AuditEntry.record("mailbox.connected", mailbox, by=by)


def _signed_in(mailbox: Mailbox, host: str, port: int, security: str) -> Account:
    if mailbox.sign_in == Mailbox.SignIn.PASSWORD:
        return Account(host, port, security, mailbox.login, password=unseal(mailbox.password))
    return Account(host, port, security, mailbox.login, token=_access_token(mailbox))


def _access_token(mailbox: Mailbox) -> str:
    """A refresh token may work only once, so one worker renews while the others wait for what it gets."""
    give_up = time.monotonic() + WAIT_SECONDS
    while not (token := _fresh_token(mailbox)):
        with leased(mailbox, "renew") as lease:
            if lease:
                return _fresh_token(mailbox) or _renew(mailbox)
        if time.monotonic() > give_up:
            raise PassingFault("Another worker is still renewing the mailbox's access.")
        time.sleep(0.1)
    return token


def _fresh_token(mailbox: Mailbox) -> str:
    grant = Grant.objects.filter(mailbox=mailbox, expires_at__gt=timezone.now() + RENEW_EARLY).first()
    return unseal(grant.access_token) if grant else ""


def _renew(mailbox: Mailbox) -> str:
    grant = Grant.objects.get_or_create(mailbox=mailbox)[0]
    if mailbox.needs_consent and not grant.refresh_token:
        raise Refused("The mailbox is not connected, or its access has ended. An admin must connect it again.")
    unchanged = Grant.objects.filter(pk=grant.pk, refresh_token=grant.refresh_token)  # An admin may connect meanwhile.
    try:
        tokens = application_of(mailbox).renew(unseal(grant.refresh_token))
    except Revoked:
        unchanged.delete()
        raise
    unchanged.update(**_sealed(tokens))
    return tokens.access


def _sealed(tokens: Tokens) -> dict[str, object]:
    fields = {"access_token": seal(tokens.access), "expires_at": timezone.now() + timedelta(seconds=tokens.seconds)}
    return fields | {"refresh_token": seal(tokens.refresh)} if tokens.refresh else fields
