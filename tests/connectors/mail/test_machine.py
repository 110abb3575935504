import pytest

from csassist.connectors.mail.parse import read_mail
from tests.connectors.mail.samples import mail, multipart, part

DAEMON = "MAILER-DAEMON@example.net"
REFUSAL = "550 5.1.1 No such user"


def delivery_report(action, subtype="report; report-type=delivery-status", sender=DAEMON):
    status = f"Reporting-MTA: dns; mx\n\nAction: {action}\nDiagnostic-Code: smtp; 550 5.1.1\n No such user\n"
    return multipart(
        subtype,
        part("About your mail."),
        part(status, Content_Type="message/delivery-status"),
        part(mail(Message_ID="<ours@example.org>"), Content_Type="message/rfc822"),
        From=sender,
        References="<root@example.com>",
    )


@pytest.mark.parametrize(
    ("action", "kind", "failure"),
    [("Failed", "bounce", REFUSAL), ("delayed", "bounce", ""), ("delivered", "receipt", "")],
)
def test_a_delivery_report_is_read_by_its_action(action, kind, failure):
    found = read_mail(delivery_report(action))

    assert (found.kind, found.failure, found.forwarded) == (kind, failure, None)
    assert found.parents == ("ours@example.org", "root@example.com")


def test_a_bounce_in_plain_words_gives_its_reason_and_original():
    found = read_mail(mail(f"We gave up.\n{REFUSAL}\n\nReceived: by mx\nMessage-ID: <ours@example.org>", From=DAEMON))

    assert (found.kind, found.failure, found.parents) == ("bounce", REFUSAL, ("ours@example.org",))


def test_a_delay_in_plain_words_is_no_failure():
    found = read_mail(mail("It has not yet been delivered. We will keep trying.", From=DAEMON))

    assert (found.kind, found.failure) == ("bounce", "")


def test_a_returned_subject_that_says_delayed_does_not_hide_a_failure():
    found = read_mail(mail(REFUSAL, From=DAEMON, Subject="Undeliverable: Re: My parcel is delayed"))

    assert found.failure == REFUSAL


def test_a_read_receipt_names_its_original():
    report = part("Original-Message-ID: <ours@example.org>\n", Content_Type="message/disposition-notification")
    found = read_mail(multipart("report; report-type=disposition-notification", part("Read."), report))

    assert (found.kind, found.parents) == ("receipt", ("ours@example.org",))


@pytest.mark.parametrize(
    "fields",
    [
        {"Auto_Submitted": "Auto-Replied (vacation); owner=x"},
        {"X_Autoreply": "yes"},
        {"Precedence": "auto_reply"},
        {"Subject": "Automatic reply: My card"},
        {"Subject": "Automatische Antwort: My card"},
        {"Subject": "Out of office: My card", "In_Reply_To": "<ours@example.org>"},
        {"Subject": "Ann is out of the office", "Auto_Submitted": "auto-generated"},
        {"Subject": "Re: My card", "Return_Path": "<>"},
        {
            "Subject": "Re: My card",
            "Auto_Submitted": "auto-generated",
            "In_Reply_To": "<ours@example.org>",
            "body": "I am away.",
        },
    ],
)
def test_an_automatic_answer_is_an_auto_reply(fields):
    assert read_mail(mail(**fields)).kind == "auto_reply"


@pytest.mark.parametrize(
    "fields",
    [
        {"From": "noreply@example.org", "Reply_To": "ann@example.com", "Auto_Submitted": "auto-generated"},
        {"From": "postmaster@example.org", "Reply_To": "ann@example.com", "Subject": "Parcel undelivered"},
        {"From": "noreply@example.net", "Subject": "Delivery failed", "body": "Order 550 could not be delivered."},
        {"From": "shop@example.net", "Subject": "Delivered: order 12", "Auto_Submitted": "auto-generated"},
        {"From": "shop@example.net", "Subject": "Giving away 10% off", "Precedence": "bulk"},
        {"From": "postmaster@example.net", "Subject": "A question about our contract"},
        {"Subject": "Re: My card", "In_Reply_To": "<ours@example.org>", "Auto_Submitted": "auto-generated"},
        {"Precedence": "bulk", "List_Id": "<cards.example.net>", "X_Auto_Response_Suppress": "All"},
        {"Subject": "Undeliverable: my parcel", "body": f"My mail could not be delivered: {REFUSAL}"},
        {"Subject": "Re: Automatic reply: My card"},
        {"Subject": "Out of office: how do I set it?"},
        {"Subject": "Auto: insurance claim"},
        {"Subject": "Read: this first"},
        {"Auto_Submitted": "no"},
    ],
)
def test_work_for_an_agent_is_not_machine_mail(fields):
    assert read_mail(mail(**fields)).kind == "human"


def test_a_bounce_that_a_person_passes_on_is_theirs():
    attached = multipart("mixed", part(delivery_report("failed"), Content_Type="message/rfc822"), boundary="outer")
    inline = delivery_report("failed", subtype="mixed", sender="ann@example.com")

    assert read_mail(attached).kind == read_mail(inline).kind == "human"
