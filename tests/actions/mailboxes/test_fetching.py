import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from csassist.actions import cases, intake
from csassist.actions.mailboxes import fetching, leases
from csassist.connectors.mail import imap as connector
from csassist.models import Case, Folder, Intake, Mailbox, MailboxLease, Message, SetAside
from csassist.sealing import seal
from tests.actions.mailboxes.helpers import fetch, letter, subjects, twice_at_once
from workers import mail as worker

LONG_AGO = timezone.now() - timedelta(days=30)

# It stops, to be killed, at the worst moment: a message is stored and the cursor has not yet moved.
POLLER = """
import sys, time, django
from django.conf import settings
settings.DATABASES["default"]["NAME"] = sys.argv[1]
django.setup()
from csassist.actions.mailboxes import fetching
advance = fetching._advance
def stall(folder, **cursors):
    if cursors.get("live_uid") == 4:
        print("midway", flush=True)
        time.sleep(300)
    advance(folder, **cursors)
fetching._advance = stall
fetching.fetch_mail(fetching.mailboxes_to_fetch().get())
"""


@pytest.fixture
def mailbox(db, imap):
    return imap.make_mailbox()


def test_new_mail_arrives_once_and_is_not_downloaded_again(imap, mailbox, enqueued):
    assert fetch().fetched_at
    imap.deliver(mailbox, letter("a"), letter("b"))
    assert fetch().mail_at
    fetch()
    assert (subjects(), enqueued) == (["a", "b"], ["scoring.score_cases"])
    assert {(case.status, case.mailbox) for case in Case.objects.all()} == {("open", mailbox)}


def test_a_long_message_arrives_whole(imap, mailbox):
    raw = letter("long", text="word word\r\n" * 30_000)
    imap.deliver(mailbox, raw)
    fetch()
    assert bytes(Message.objects.get().original.raw) == raw.encode()


@pytest.mark.parametrize("marks_read", [False, True])
def test_mail_is_marked_as_read_only_when_asked(imap, mailbox, marks_read):
    Mailbox.objects.update(marks_read=marks_read)
    imap.deliver(mailbox, letter("a"))
    fetch()
    with imap.client(mailbox) as client:
        client.select_folder("INBOX", readonly=True)
        assert client.get_flags([1]) == {1: (rb"\Seen",) if marks_read else (rb"\Recent",)}


def test_a_poller_killed_midway_loses_and_doubles_nothing(transactional_db, imap, mailbox):
    imap.deliver(mailbox, *map(letter, "abcdefgh"))
    command = [sys.executable, "-c", POLLER, str(connection.settings_dict["NAME"])]
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "csassist.settings"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as poller:
        said = poller.stdout.readline()
        poller.send_signal(signal.SIGKILL)
    assert (said, Folder.objects.get().live_uid) == (b"midway\n", 3)
    fetch()
    assert subjects() == list("abcd")  # The dead poller's lease still holds.
    MailboxLease.objects.update(until=timezone.now())
    fetch()
    assert subjects() == list("abcdefgh")


@pytest.mark.parametrize("lease", [leases.LEASE, timedelta()], ids=["lease held", "lease run out"])
def test_two_pollers_store_each_mail_once(transactional_db, imap, mailbox, monkeypatch, lease):
    monkeypatch.setattr(leases, "LEASE", lease)
    imap.deliver(mailbox, *map(letter, "abcdefgh"))
    twice_at_once(fetch)
    assert (subjects(), SetAside.objects.count()) == (list("abcdefgh"), 0)


def test_a_new_uidvalidity_rescans_without_doubling_or_bringing_back_a_deleted_case(imap, mailbox, admin):
    Mailbox.objects.update(folders=["Ärenden"])
    with imap.client(mailbox) as client:
        client.create_folder("Ärenden")
    imap.deliver(mailbox, letter("kept"), letter("deleted"), folder="Ärenden")
    fetch()
    cases.delete_case(Case.objects.get(subject="deleted").pk, by=admin)
    with imap.client(mailbox) as client:
        client.delete_folder("Ärenden")
        client.create_folder("Ärenden")
    imap.deliver(mailbox, letter("old"), folder="Ärenden", at=LONG_AGO)
    imap.deliver(mailbox, letter("new"), letter("kept"), letter("deleted"), folder="Ärenden")
    fetch()
    assert dict(Case.objects.values_list("subject", "status")) == {"kept": "open", "new": "open", "old": "closed"}
    assert len(subjects()) == 3


def test_history_loads_closed_in_slices_behind_live_mail_with_sent_last(imap, mailbox, monkeypatch):
    monkeypatch.setattr(fetching, "HISTORY_SECONDS", -1)
    Mailbox.objects.update(sent_folder="Skickat")
    answer = letter("answer", sender="colleague@desk.example", to="ann@example.org", answers="old1")
    imap.deliver(mailbox, answer, folder="Skickat", at=LONG_AGO + timedelta(hours=1))
    imap.deliver(mailbox, letter("old1"), letter("old2"), letter("old3"), at=LONG_AGO)
    imap.deliver(mailbox, letter("live1"))
    fetch()
    assert Folder.objects.get(name="INBOX").history_left == 2
    imap.deliver(mailbox, letter("live2"))
    fetch()
    fetch()
    assert subjects() == ["live1", "old1", "live2", "old2", "old3", "answer"]
    old = Case.objects.get(subject="old1")
    assert (old.status, [message.direction for message in old.messages.all()]) == ("closed", ["in", "out"])


@pytest.mark.parametrize("loads_history", [True, False])
def test_the_start_date_divides_to_the_second(imap, mailbox, loads_history):
    Mailbox.objects.update(loads_history=loads_history)
    imap.deliver(mailbox, letter("before"), at=mailbox.start_at - timedelta(seconds=1))
    imap.deliver(mailbox, letter("after"), at=mailbox.start_at)
    fetch()
    history = {"before": "closed"} if loads_history else {}
    assert dict(Case.objects.values_list("subject", "status")) == {"after": "open"} | history


def test_a_reply_in_sent_answers_its_case(imap, mailbox):
    Mailbox.objects.update(sent_folder="Skickat")
    imap.deliver(mailbox, letter("q"))
    imap.deliver(mailbox, letter("a", sender=mailbox.address, to="ann@example.org", answers="q"), folder="Skickat")
    fetch()
    assert (Case.objects.get().status, Case.objects.get().unanswered_since) == ("waiting", None)


def test_an_oversized_message_is_set_aside_without_being_downloaded(imap, mailbox, monkeypatch):
    for module in (connector, fetching):
        monkeypatch.setattr(module, "MAX_MESSAGE_BYTES", 2**20)
    imap.deliver(mailbox, letter("big", text="word word\r\n" * 100_000), letter("small"))
    fetch()
    assert (subjects(), len(SetAside.objects.get().raw)) == (["small"], connector.FIRST_BYTES)
    assert "over the limit" in SetAside.objects.get().reason


def test_a_message_that_the_server_cannot_read_is_set_aside_after_some_tries(imap, mailbox):
    imap.deliver(mailbox, letter("a"), letter("damaged"), letter("b"))
    [file] = [file for file in imap.maildir(mailbox).glob("[nc]*/*") if "damaged" in file.read_text()]
    file.chmod(0)
    for _ in range(fetching.TRIES_A_MESSAGE):
        assert fetch().error
    assert (fetch().error, subjects()) == ("", ["a", "b"])
    assert SetAside.objects.get().origin == "help@desk.example, INBOX, message 2"


@pytest.mark.parametrize("error", [KeyError, OperationalError])
def test_a_bug_sets_one_message_aside_but_a_database_outage_loses_none(imap, mailbox, monkeypatch, error):
    def read_mail(raw, read=intake.read_mail):
        if b"odd" in raw:
            raise error
        return read(raw)

    imap.deliver(mailbox, letter("odd"), letter("plain"))
    with monkeypatch.context() as patch, suppress(OperationalError):
        patch.setattr(intake, "read_mail", read_mail)
        fetch()
    fetch()
    assert (subjects(), SetAside.objects.count()) == ((["plain"], 1) if error is KeyError else (["odd", "plain"], 0))


def test_a_missing_folder_is_named_and_the_others_are_read(imap, mailbox):
    Mailbox.objects.update(folders=["Gone", "INBOX"])
    imap.deliver(mailbox, letter("a"))
    assert "“Gone” cannot be opened" in fetch().error
    assert subjects() == ["a"]


def test_a_wrong_password_is_not_tried_over_and_over(mailbox):
    Mailbox.objects.update(password=seal("wrong"))
    state = fetch()
    assert state.needs_admin
    assert "refused the sign-in" in state.error
    assert not fetching.mailboxes_to_fetch()


def test_a_changed_secret_key_is_explained(mailbox, settings):
    settings.SECRET_KEY = "another"
    assert "secret key has changed" in fetch().error


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_certificates_are_verified(imap, mailbox, monkeypatch, security):
    Mailbox.objects.update(imap_security=security, imap_port=imap.tls_port if security == "tls" else imap.port)
    assert "cannot be trusted" in fetch().error
    monkeypatch.setenv("SSL_CERT_FILE", str(imap.certificate))
    assert fetch().error == ""


def test_a_server_that_hangs_holds_up_no_other(transactional_db, imap):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        dead = imap.make_mailbox("dead@desk.example", imap_port=mute.getsockname()[1])
        good = imap.make_mailbox()
        imap.deliver(good, letter("a"))
        worker.fetch()
        while not Intake.objects.get(mailbox=good).fetched_at:
            time.sleep(0.02)
        assert (subjects(), Intake.objects.get(mailbox=dead).error) == (["a"], "")
    for thread in threading.enumerate():
        if thread.name.startswith("mailbox-"):
            thread.join()
    assert Intake.objects.get(mailbox=dead).error
