import re
from contextlib import suppress
from dataclasses import astuple

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from csassist.connectors.mail.html import safe_html
from csassist.connectors.mail.parse import Unreadable, read_mail
from tests.connectors.mail.samples import mail

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=HealthCheck)

FIELDS = [
    "From",
    "To",
    "Subject",
    "Date",
    "Message-ID",
    "References",
    "Content-Type",
    "Content-Disposition",
    "Content-Transfer-Encoding",
]
FRAGMENTS = [
    *'<>()"\\,;:@=* \0\r\n',
    *["ann@example.com", "MAILER-DAEMON", "Re: ", "Fwd: ", "3 Jun 2024 10:15 +9999", "9" * 30, "base64"],
    *["=?utf-7?q?+2AA-?=", "=?utf-16?b?ANg=?=", "=?idna?q?", "=00=0A", "?=", "; filename*=utf-7''+2AA-%00/"],
    *["text/html", "; charset=utf-7", "+2AA-", "message/rfc822", "multipart/report; boundary=b", "\n--b\n", "\n\n"],
    *["<blockquote>", "</blockquote>", "&#0;", "&#xD800;", "\n> ", " wrote:\n", "\n-- Forwarded message --\nFrom: "],
]
noise = st.lists(st.sampled_from([each.encode() for each in FRAGMENTS]) | st.binary(max_size=4), max_size=8).map(
    b"".join
)
fields = st.builds(lambda name, value: name.encode() + b": " + value + b"\n", st.sampled_from(FIELDS), noise)
entities = st.builds(lambda header, body: b"".join(header) + b"\n" + body, st.lists(fields, max_size=6), noise)
mails = entities | st.lists(entities, max_size=3).map(
    lambda parts: mail(b"\n--b\n".join([b"", *parts]), Content_Type="multipart/mixed; boundary=b")
)
sentences = st.lists(
    st.sampled_from(["On", "From:", "To:", "wrote", "card", "2024", "my", ">", "--", "é", "卡", "Sent"]), max_size=6
).map(" ".join)


def strings_in(value):
    if isinstance(value, tuple):
        return [string for each in value for string in strings_in(each)]
    return [value] if isinstance(value, str) else []


@seeded
@given(mails | st.binary())
def test_any_bytes_give_a_storable_mail_or_are_unreadable(raw):
    with suppress(Unreadable):
        found = read_mail(raw)
        safe_html(found.html, {})

        assert not re.search("[\0\ud800-\udfff]", "".join(strings_in(astuple(found))))
        from_headers = [found.subject, found.message_id, found.failure, *found.parents, *astuple(found.sender)]
        assert len("".join([*from_headers, *(each.name for each in found.attachments)]).splitlines()) <= 1
        assert all(each.name and "/" not in each.name for each in found.attachments)


@seeded
@given(st.lists(sentences, max_size=6).map("\n".join))
def test_the_text_holds_every_word_of_the_body(body):
    assert read_mail(mail(body, Subject="Re: My card")).text.split() == body.split()


@seeded
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5))
def test_every_answer_between_quotes_is_in_the_reply(exchanges):
    answers = [f"answer{number} {words}".strip() for number, (_, words) in enumerate(exchanges)]
    lines = [f"> {quote}\n{answer}" for (quote, _), answer in zip(exchanges, answers, strict=True)]
    body = "\n".join(["On 3 June 2024 at 10:15, Help <help@example.org> wrote:", *lines])

    assert read_mail(mail(body, Subject="Re: My card")).reply.split("\n") == answers


@pytest.mark.parametrize(
    "unit", ['"', "(", "<a ", "a@b.c,", ";a=", "=?a?q?", "> ", "\n ", "<div>", "<!--", "From: a\n "]
)
def test_long_repetitive_input_is_read(unit):
    """At this size, a step that is quadratic would stall the suite."""
    run = unit * (100_000 // len(unit))
    raw = mail(f"Hello {run}", To=run, Subject=f"Re: {run}", Content_Type=f"text/html; {run}")

    assert read_mail(raw).reply.startswith("Hello")
