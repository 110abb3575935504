import ssl
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db.models import F
from django.utils import timezone

from csassist.actions import delivery, writing
from csassist.actions.filing import Arrival
from csassist.actions.intake import receive_mail
from csassist.actions.mailboxes import leases, outbox
from csassist.models import Case, Draft, Mailbox, Message
from csassist.sealing import seal
from tests.actions.mailboxes.helpers import twice_at_once
from tests.servers.certificates import write_certificate
from tests.servers.ports import free_port
from tests.servers.smtp import SmtpServer


@pytest.fixture
def mailbox(db, smtp):
    return smtp.make_mailbox()


@pytest.fixture
def reply(manager):
    def reply(to="ann@example.org", cc="", *, bulk=False):
        raw = f"From: {to}\r\nTo: help@desk.example\r\nMessage-ID: <{uuid4()}@x>\r\nSubject: Hi\r\n\r\nHelp me"
        case_id = receive_mail(Arrival(raw.encode(), "test")).case_id
        if bulk:
            writing.reply_as_one_of_many(case_id, text="We know.", close=False, by=manager)
        else:
            draft = Draft.objects.create(
                case_id=case_id, author=manager, mode="reply", to=to, cc=cc, text="Done.\n.\nBye", seen_message=2**60
            )
            writing.send_draft(draft)
        return Message.objects.get(case=case_id, direction="out")

    return reply


def send(message=None):
    outbox.fail_stranded_mail()
    for mailbox in outbox.mailboxes_with_mail_due():
        outbox.send_due_mail(mailbox)
    return message and Message.objects.get(pk=message.pk)


def let_pass(**time):
    span = timedelta(**time)
    Message.objects.update(attempted_at=F("attempted_at") - span, send_after=F("send_after") - span)


def test_a_reply_is_sent_as_stored_and_stops_the_clock(smtp, mailbox, reply):
    sent = send(reply(cc="bo@example.org"))
    send()
    [envelope] = smtp.envelopes
    assert (envelope.mail_from, envelope.rcpt_tos) == (mailbox.address, ["ann@example.org", "bo@example.org"])
    assert envelope.content == bytes(sent.original.raw)
    assert (sent.delivery, sent.attempts, sent.case.unanswered_since) == ("sent", 1, None)


def test_a_refused_reply_is_shown_is_no_response_and_can_be_retried(smtp, mailbox, reply, manager):
    smtp.refusals["ann@example.org"] = "550 No such user"
    failed = send(reply(cc="bo@example.org"))
    assert (failed.delivery, failed.case.status, smtp.envelopes) == ("failed", Case.Status.OPEN, [])
    assert "550 No such user" in failed.failure
    assert failed.case.unanswered_since
    smtp.refusals.clear()
    delivery.retry_message(failed.pk, by=manager)
    assert (send(failed).delivery, len(smtp.envelopes)) == ("sent", 1)


def test_a_refusal_does_not_touch_the_next_message_and_a_refused_copy_is_named(smtp, mailbox, reply):
    smtp.refusals["gone@example.org"] = "550 No such user"
    reply("gone@example.org")
    sent = send(reply(cc="gone@example.org"))
    assert (sent.delivery, sent.failure) == ("sent", "Not sent to gone@example.org: 550 No such user")


def test_a_passing_fault_is_retried_ever_later_and_fails_in_the_end(smtp, mailbox, reply):
    smtp.data_answer = "451 Try later"
    message = reply()
    for attempts, minutes in enumerate(outbox.RETRY_MINUTES, start=1):
        send()
        message = send(message)
        assert (message.delivery, message.attempts) == ("queued", attempts)
        assert "451 Try later" in message.failure
        let_pass(minutes=minutes)
    assert send(message).delivery == "failed"


def test_mail_waits_for_a_server_that_is_down(smtp, mailbox, reply):
    Mailbox.objects.update(smtp_port=free_port())
    reply()
    assert "Nothing answers" in send(reply()).failure
    Mailbox.objects.update(smtp_port=smtp.port)
    let_pass(minutes=1)
    send()
    assert list(Message.objects.filter(direction="out").values_list("delivery", "failure")) == [("sent", "")] * 2


def test_a_connection_that_breaks_after_the_data_is_never_resent(smtp, mailbox, reply):
    smtp.data_answer = None
    message = send(reply())
    let_pass(days=1)
    assert (send(message).delivery, len(smtp.envelopes)) == ("failed", 1)
    assert "may have been delivered" in message.failure


def test_a_send_whose_worker_died_is_never_resent(smtp, mailbox, reply):
    message = reply()
    Message.objects.filter(pk=message.pk).update(delivery="sending", attempted_at=timezone.now())
    assert send(message).delivery == "sending"
    let_pass(minutes=16)
    assert "may have been delivered" in send(message).failure
    assert not smtp.envelopes


def test_a_deleted_mailbox_fails_its_mail(mailbox, reply):
    message = reply()
    mailbox.delete()
    assert send(message).delivery == "failed"


def test_bulk_mail_is_paced_on_one_connection_and_leaves_room_for_personal_replies(smtp, mailbox, reply):
    Mailbox.objects.update(sends_per_minute=5)
    for number in range(6):
        reply(f"many{number}@example.org", bulk=True)
    reply("first@example.org")
    send()
    assert (smtp.envelopes[0].rcpt_tos, len(smtp.envelopes), len(smtp.peers)) == (["first@example.org"], 4, 1)
    assert [send(reply()).delivery for _ in range(2)] == ["sent", "queued"]
    let_pass(seconds=61)
    send()
    assert len(smtp.envelopes) == 9


@pytest.mark.parametrize("lease", [leases.LEASE, timedelta()], ids=["lease held", "lease run out"])
def test_two_workers_send_each_message_once(transactional_db, smtp, mailbox, reply, monkeypatch, lease):
    monkeypatch.setattr(leases, "LEASE", lease)
    addresses = [reply(f"c{number}@example.org").to for number in range(8)]
    twice_at_once(send)
    send()
    assert sorted(envelope.rcpt_tos for envelope in smtp.envelopes) == addresses


@pytest.mark.parametrize(
    ("wanted", "given", "state"), [("right", "right", "sent"), ("pässword", "pässword", "sent"), ("a", "zz", "failed")]
)
def test_signing_in(reply, wanted, given, state):
    with SmtpServer(password=wanted) as smtp:
        smtp.make_mailbox(password=seal(given))
        assert send(reply()).delivery == state


def test_the_certificate_is_verified(reply, tmp_path, monkeypatch):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate := write_certificate(tmp_path / "certificate.pem"))
    with SmtpServer(tls_context=context) as smtp:
        smtp.make_mailbox(smtp_security="starttls")
        message = send(reply())
        assert "cannot be trusted" in message.failure
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        let_pass(minutes=1)
        assert send(message).delivery == "sent"
