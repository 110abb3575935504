import pytest
from django.utils import timezone

from csassist.actions.mailboxes.credentials import connect_mailbox, imap_account
from csassist.actions.mailboxes.setup import try_fetching, try_sending
from csassist.connectors.mail.servers import Account
from csassist.errors import Refused
from csassist.models import Grant, Intake, Mailbox
from csassist.sealing import seal, unseal
from tests.actions.mailboxes.helpers import fetch, letter, subjects, twice_at_once
from tests.servers.oauth import CLIENT_SECRET, CODE
from tests.servers.smtp import SmtpServer


@pytest.fixture
def mailbox(imap, oauth, admin):
    with SmtpServer(accepts_token=oauth.accepts) as smtp:
        mailbox = imap.make_mailbox(sign_in="microsoft", client_secret=seal(CLIENT_SECRET), **smtp.settings)
        oauth.user = mailbox.login
        connect_mailbox(mailbox, CODE, callback="", by=admin)
        yield mailbox


def expire():
    Grant.objects.update(expires_at=timezone.now())


@pytest.mark.parametrize("rotates", [True, False])
def test_the_newest_refresh_token_is_saved_and_used(imap, oauth, mailbox, rotates):
    oauth.rotates = rotates
    for subject in "abc":
        expire()
        imap.deliver(mailbox, letter(subject))
        fetch()
    fetch()
    assert (subjects(), oauth.grants.count("refresh_token")) == (list("abc"), 3)
    stored = Grant.objects.get().refresh_token
    assert {unseal(stored)} == oauth.refresh_tokens != {stored}


def test_two_workers_renew_once(transactional_db, oauth, mailbox):
    expire()
    first, second = twice_at_once(lambda: imap_account(mailbox).token)
    assert (first, oauth.grants.count("refresh_token")) == (second, 1)


def test_both_servers_check_the_token(oauth, mailbox):
    assert (try_fetching(mailbox).is_good, try_sending(mailbox).is_good) == (True, True)
    oauth.access_tokens.clear()
    assert "refused the sign-in" in try_fetching(mailbox).text
    assert "refused the sign-in" in try_sending(mailbox).text


def test_a_revoked_grant_is_not_tried_again_until_an_admin_connects(oauth, mailbox, admin):
    expire()
    oauth.refresh_tokens.clear()
    for _ in range(2):
        Intake.objects.update(retry_at=timezone.now())
        assert "An admin must connect it again" in fetch().error
    assert oauth.grants.count("refresh_token") == 1
    connect_mailbox(mailbox, CODE, callback="", by=admin)
    assert fetch().error == ""


def test_an_application_signs_in_without_a_user(oauth, mailbox):
    Grant.objects.all().delete()
    Mailbox.objects.update(sign_in="microsoft_app")
    assert (fetch().error, oauth.grants[-1]) == ("", "client_credentials")
    expire()
    Mailbox.objects.update(client_secret=seal("expired"))
    assert "Check its client ID" in fetch().error


def test_no_account_has_a_password_for_a_plain_connection_elsewhere():
    with pytest.raises(Refused, match="unencrypted"):
        Account("mail.invalid", 25, "none", "ann", "secret")
