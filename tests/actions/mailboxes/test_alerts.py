from datetime import timedelta

import pytest
from django.utils import timezone

from csassist.actions.mailboxes.alerts import alert_admins
from csassist.models import Intake, Mailbox, Role, Site
from csassist.queries.mailboxes import troubles
from csassist.sealing import seal
from tests.actions.mailboxes.helpers import fetch
from tests.factories import make_user
from tests.servers.imap import PASSWORD
from tests.servers.ports import free_port


@pytest.fixture
def mailbox(db, imap, smtp):
    return imap.make_mailbox(smtp_signs_in=False, **smtp.settings)


def ago(**time):
    return timezone.now() - timedelta(**time)


def fetch_with(password):
    Mailbox.objects.update(password=seal(password))
    Intake.objects.update(retry_at=timezone.now())
    fetch()


def test_admins_get_one_automatic_mail_an_incident_and_our_own_addresses_none(mailbox, smtp):
    make_user("ada", role=Role.ADMIN, email="ada@example.org")
    make_user("shared", role=Role.ADMIN, email=mailbox.address.upper())
    make_user("max", role=Role.MANAGER, email="max@example.org")
    for password in ["wrong", "wrong", PASSWORD, "wrong"]:
        fetch_with(password)
        alert_admins()
    assert [envelope.rcpt_tos for envelope in smtp.envelopes] == [["ada@example.org"]] * 2
    assert smtp.messages[0]["Auto-Submitted"] == "auto-generated"
    assert "refused the sign-in" in smtp.messages[0].get_content()


def test_an_alert_that_could_not_be_sent_is_tried_later(mailbox, smtp):
    make_user("ada", role=Role.ADMIN, email="ada@example.org")
    fetch_with("wrong")
    smtp.data_answer = "451 Later"
    alert_admins()
    smtp.data_answer = "250 OK"
    Intake.objects.update(alert_after=timezone.now())
    alert_admins()
    assert len(smtp.envelopes) == 1


def test_a_server_that_is_down_is_trouble_only_after_some_minutes(mailbox):
    Mailbox.objects.update(imap_port=free_port())
    fetch()
    assert troubles() == []
    Intake.objects.update(failing_since=ago(minutes=6))
    assert "Nothing answers" in troubles()[0].text


def test_silence_is_counted_in_business_hours_and_can_be_turned_off(mailbox):
    fetch()
    Intake.objects.update(watched_since=ago(hours=9))
    Site.objects.update(week=[["00:00", "00:00"]] * 7)
    assert [trouble.kind for trouble in troubles()] == ["quiet"]
    Site.objects.update(holidays=[str(ago(days=days).date()) for days in range(-1, 3)])
    assert troubles() == []
    Site.objects.update(holidays=[])
    Mailbox.objects.update(quiet_hours=0)
    assert troubles() == []


def test_only_admins_see_the_banner_and_it_needs_no_worker(mailbox, client, admin, manager):
    Intake.objects.update(watched_since=ago(minutes=6))
    for user in (admin, manager):
        client.force_login(user)
        assert ("has not been fetched" in client.get("/me/notices/").text) == (user == admin)
