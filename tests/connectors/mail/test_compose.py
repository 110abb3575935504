from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csassist.connectors.mail.compose import compose, read_recipients
from csassist.connectors.mail.parse import Address, Part, read_mail
from csassist.errors import Refused
from tests.desk import ANN, BOB, HELP, seeded

FRAGMENTS = [*'<>()",;:@\\ \r\n\0\x0b\x85\u2028é', ANN, "Bcc: x@evil.example", "=?utf-8?q?a=0ABcc:_x?=", "=?", "a" * 90]
hostile = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join)


def composed(*, name="Help", to=(ANN,), subject="Hello", parents=(), attachments=()):
    fields = {"to": to, "cc": [], "subject": subject, "text": "Hej då", "parents": parents, "attachments": attachments}
    return compose(sender=Address(name, HELP), at=datetime(2025, 3, 3, tzinfo=UTC), **fields)


@pytest.mark.parametrize(
    "typed",
    [f"{ANN},{BOB},", f'"Lee, Ann" <{ANN.upper()}>; Bob <{BOB}>', f"{ANN} <{ANN}>\r\n{BOB}\n{ANN}"],
)
def test_recipients_are_read_as_people_paste_them(typed):
    assert read_recipients(typed) == [ANN, BOB]


def test_an_international_domain_takes_the_form_that_servers_want():
    assert read_recipients("ann@bücher.example") == ["ann@xn--bcher-kva.example"]


@pytest.mark.parametrize(
    "typed", [f"{ANN} {BOB}", f"{ANN} Bob <{BOB}>", "ann", "(" * 5000, "=?utf-8?q?a=0Ab?=@example.com"]
)
def test_what_is_not_an_address_is_refused_and_never_dropped(typed):
    with pytest.raises(Refused, match="not an address"):
        read_recipients(typed)


@seeded
@given(hostile)
def test_whatever_is_accepted_as_recipients_is_exactly_what_the_mail_names(typed):
    with suppress(Refused):
        recipients = read_recipients(typed)

        assert [address.email for address in read_mail(composed(to=recipients)).to] == recipients


@seeded
@given(hostile)
def test_no_text_can_add_a_header_or_change_the_sender(text):
    raw = composed(name=text, subject=text, parents=["a@x", text], attachments=[Part(text, text, b"x", "", False)])

    mail = read_mail(raw)
    assert not any("bcc" in part for part in message_from_bytes(raw).walk())
    assert (mail.sender.email, mail.text.strip(), len(mail.attachments)) == (HELP, "Hej då", 1)
