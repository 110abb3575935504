import pytest

from csassist.connectors.mail.parse import Address, Forward, read_mail
from tests.connectors.mail.samples import mail, multipart, part

ORIGINAL = Forward(Address("Ann Lee", "ann@example.com"), "My card", "Where is my card?")
GMAIL = (
    "---------- Forwarded message ---------\nFrom: Ann Lee <ann@example.com>\nDate: Mon, 3 Jun 2024 at 10:15\n"
    "Subject: My card\nTo: <bo@example.org>\n\n\nWhere is my card?"
)


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Fwd: My card", GMAIL),
        ("Can you take this", f"Yours, I think.\n\n{GMAIL}"),
        (
            "Fwd: My card",
            "> Begin forwarded message:\n>\n> From: Ann Lee <ann@example.com>\n> Subject: My card\n"
            "> Date: 3 June 2024\n> To: bo@example.org\n>\n> Where is my card?",
        ),
        (
            "[External] WG: My card",
            "Von: Ann Lee [mailto:ann@example.com]\nGesendet: Montag\nAn: Bo\nBetreff: My card\n\nWhere is my card?",
        ),
        (
            "TR : My card",
            '-------- Message transféré --------\nSujet : \tMy card\nDate : \tlundi\nDe : \t"Ann Lee"\n'
            "<ann@example.com<mailto:ann@example.com>>\nPour : \tbo@example.org\n\nWhere is my card?",
        ),
    ],
)
def test_an_inline_forward_gives_its_original_and_keeps_its_text(subject, body):
    found = read_mail(mail(body, From="bo@example.org", Subject=subject, References="<1@example.com>"))

    assert found.forwarded == ORIGINAL
    assert found.reply == body


def test_an_attached_mail_is_a_forward_and_stays_attached_as_it_came():
    found = read_mail(multipart("mixed", part(mail(), Content_Type="message/rfc822"), From="bo@example.org"))

    assert found.forwarded == ORIGINAL
    assert found.reply == ORIGINAL.text
    assert [each.content for each in found.attachments] == [mail()]


def test_an_unreadable_attached_mail_is_only_an_attachment():
    attached = part(multipart("mixed", *[part("x")] * 3000, boundary="inner"), Content_Type="message/rfc822")
    found = read_mail(multipart("mixed", part("See this"), attached))

    assert (found.forwarded, len(found.attachments)) == (None, 1)


def test_a_reply_that_quotes_a_forward_is_no_forward():
    quoted = GMAIL.replace("\n", "\n> ")
    found = read_mail(mail(f"Done.\n\nBo <bo@example.org> wrote:\n> {quoted}", Subject="Re: Fwd: My card"))

    assert (found.forwarded, found.reply) == (None, "Done.")
