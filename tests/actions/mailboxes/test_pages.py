from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import pytest

from csassist.models import Folder, Grant, Intake, Mailbox
from csassist.sealing import unseal
from tests.actions.mailboxes.helpers import fetch, letter
from tests.servers.imap import PASSWORD
from tests.servers.oauth import CLIENT_SECRET, CODE

NEW = "/admin/mailboxes/new/"


@pytest.fixture(autouse=True)
def _signed_in(client, admin):
    client.force_login(admin)


@pytest.fixture
def typed(imap, smtp):
    return {
        "address": "Help@Desk.example",
        "sign_in": "password",
        "username": uuid4().hex,
        "password": PASSWORD,
        "folders": ["INBOX"],
        "start_at": "2020-01-01T00:00",
        "loads_history": "on",
        "quiet_hours": 8,
        "sends_per_minute": 30,
        **imap.settings,
        **smtp.settings,
    }


@pytest.fixture
def saved(client, typed):
    """The address of its page."""
    client.post(NEW, typed)
    return f"/admin/mailboxes/{Mailbox.objects.get().pk}/"


@pytest.fixture
def consent(client, typed, oauth):
    """What the provider is asked, once an admin has pressed Connect."""
    typed |= {"sign_in": "google", "client_id": "desk", "client_secret": CLIENT_SECRET, "imap_host": ""}
    client.post(NEW, typed)
    oauth.user = typed["username"]
    sent_to = client.post(f"/admin/mailboxes/{Mailbox.objects.get().pk}/connect/").url
    return dict(parse_qsl(urlsplit(sent_to).query))


def test_a_new_mailbox_reads_the_inbox(client):
    assert 'value="INBOX" checked' in client.get(NEW).text


def test_a_password_is_sealed_kept_and_never_shown(client, typed, saved):
    assert client.post(saved, typed | {"password": ""}).status_code == 302
    mailbox = Mailbox.objects.get()
    assert (mailbox.address, mailbox.password[:3], unseal(mailbox.password)) == ("help@desk.example", "v1:", PASSWORD)
    pages = client.get(saved).text + client.post(saved, typed | {"address": ""}).text
    assert PASSWORD not in pages + mailbox.password
    assert mailbox.password not in pages


@pytest.mark.parametrize("change", [{"imap_host": "localhost"}, {"smtp_host": "localhost", "smtp_signs_in": "on"}])
@pytest.mark.parametrize("action", ["", "test/"])
def test_a_stored_password_does_not_go_to_another_server(client, typed, saved, change, action):
    assert "Enter it again" in client.post(saved + action, typed | change | {"password": ""}).text


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"imap_host": "mail.invalid"}, "never sent unencrypted"),
        ({"smtp_host": "smtp://mail.invalid:25"}, "only the server"),
        ({"start_at": "2999-01-01T00:00"}, "between 1970 and now"),
        ({"folders": []}, "This is needed"),
        ({"sent_folder": "INBOX"}, "Untick it"),
        ({"address": "HELP@desk.example"}, "already exists"),
    ],
)
def test_faults_are_named(client, typed, saved, change, fault):
    assert fault in client.post(NEW, typed | {"address": "other@desk.example"} | change).text


def test_the_connection_test_lists_folders_spots_sent_and_saves_nothing(client, typed, imap, smtp):
    with imap.client(Mailbox(username=typed["username"])) as other_program:
        other_program.create_folder("Ärenden & 注文")
    page = client.post(NEW + "test/", typed).text
    assert page.count("notice success") == 2
    assert 'value="Ärenden &amp; 注文"' in page
    assert '<option value="Skickat" selected>' in page
    assert (Mailbox.objects.count(), smtp.envelopes) == (0, [])
    assert "refused the sign-in" in client.post(NEW + "test/", typed | {"password": "wrong"}).text


def test_a_mailbox_may_only_send(client, typed):
    client.post(NEW, typed | {"send_only": "on"})
    assert (Mailbox.objects.get().imap_host, Mailbox.objects.get().password, fetch().fetched_at) == ("", "", None)


def test_an_edit_keeps_what_the_poller_has_learnt(client, typed, saved, imap):
    imap.deliver(Mailbox.objects.get(), letter("a"))
    fetched_at = fetch().fetched_at
    client.post(saved, typed | {"name": "Support"})
    assert (Folder.objects.get().live_uid, Intake.objects.get().fetched_at) == (1, fetched_at)
    assert "All loaded" in client.get("/admin/health/").text
    client.post(saved + "delete/")
    assert "No mailboxes yet" in client.get("/admin/mailboxes/").text


def test_consent_connects_a_mailbox_until_its_server_is_changed(client, typed, consent):
    page = client.get(consent["redirect_uri"], {"state": consent["state"], "code": CODE}).url
    assert fetch().fetched_at
    client.post(page, typed | {"client_secret": ""})
    assert Grant.objects.exists()
    client.post(page, typed | {"imap_host": "localhost"})
    assert not Grant.objects.exists()


def test_a_callback_with_another_state_is_refused(client, consent, oauth):
    page = client.get(consent["redirect_uri"], {"state": "other", "code": CODE}, follow=True).text
    assert "not started here" in page
    assert oauth.grants == []


def test_declined_consent_is_explained(client, consent):
    answer = {"state": consent["state"], "error": "access_denied"}
    assert "gave no access. access_denied" in client.get(consent["redirect_uri"], answer, follow=True).text
