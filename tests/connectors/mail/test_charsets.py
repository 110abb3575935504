import pytest

from csassist.connectors.mail.parse import read_mail


@pytest.mark.parametrize("declared", ["", "; charset=us-ascii", "; charset=unknown-8bit"])
@pytest.mark.parametrize(
    ("words", "codec"),
    [
        ("Min räkning är för hög", "utf-8"),
        ("Min räkning är för hög", "cp1252"),
        ("Здравствуйте, у меня проблема со счётом", "koi8-r"),
        ("請求書について質問があります", "cp932"),
    ],
)
def test_mail_that_does_not_name_its_charset_is_readable(words, codec, declared):
    raw = f"From: a@example.com\nSubject: {words}\nContent-Type: text/plain{declared}\n\n{words}".encode(codec)

    mail = read_mail(raw)

    assert (mail.subject, mail.text) == (words, words)
