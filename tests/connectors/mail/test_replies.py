import pytest

from csassist.connectors.mail.parse import read_mail
from tests.connectors.mail.samples import mail

ATTRIBUTION = "On Mon, 3 Jun 2024 at 10:15, Help <help@example.org> wrote:"
OUTLOOK_HEADER = "From: Help <help@example.org>\nSent: 3 June 2024 10:15\nTo: Ann\nSubject: My card"


def reply_in(body, **fields):
    return read_mail(mail(body, Subject="Re: My card", **fields)).reply


@pytest.mark.parametrize("mark", ["> ", ""])
@pytest.mark.parametrize(
    "introduction",
    [
        ATTRIBUTION,
        "On Mon, 3 Jun 2024 at 10:15, The Card Team <\nhelp@example.org>\nwrote:",
        "On 6/3/24 10:15 AM, Help wrote:",
        "Le 3 juin 2024 à 10:15, Help <help@example.org> a écrit :",
        "Am 03.06.2024 um 10:15 schrieb Help:",
        "El lun, 3 jun 2024 a las 10:15, Help (<help@example.org>) escribió:",
        "Den mån 3 juni 2024 kl 10:15 skrev Help <help@example.org>:",
        "пн, 3 июн. 2024 г. в 10:15, Help <help@example.org>:",
        "Help <help@example.org> 于2024年6月3日周一 10:15写道：",
        "在 2024年6月3日，10:15，Help 写道：",
        "2024년 6월 3일 (월) 오전 10:15, Help <help@example.org>님이 작성:",
        "---- On Mon, 03 Jun 2024 10:15:00 +0200 Help wrote ----",
        "-----Original Message-----",
        "##- Please type your reply above this line -##",
        OUTLOOK_HEADER,
        f"________________________________\n{OUTLOOK_HEADER}",
        "*Från:* Help\n*Skickat:* den 3 juni 2024 10:15\n*Till:* Ann\n*Ämne:* Kort",
        "发件人：Help\n发送时间：2024年6月3日 10:15\n收件人：Ann\n主题：卡",
    ],
)
def test_earlier_mail_is_left_out(introduction, mark):
    assert reply_in(f"It came today.\n\n{introduction}\n\n{mark}It is on its way.") == "It came today."


def test_an_answer_below_the_quote_is_the_reply():
    assert reply_in(f"{ATTRIBUTION}\n> Has it come?\n\nNot yet.") == "Not yet."


def test_answers_between_quotes_are_kept():
    body = f"Hello\n\n{ATTRIBUTION}\n> Which card?\nthe blue one\n> Since when?\nmay\n> Thanks"

    assert reply_in(body) == "Hello\n\nthe blue one\nmay"


def test_a_short_answer_under_a_long_quoted_line_is_kept():
    question = "> Please tell us which of the two cards on your account has not yet come"

    assert "blue" in reply_in(f"Hello\n\n{ATTRIBUTION}\n{question}\nblue\n> Thanks")


def test_answers_typed_into_unmarked_history_are_kept_when_announced():
    assert "The blue one" in reply_in(f"My answers are below.\n\n{OUTLOOK_HEADER}\n\nWhich card? The blue one")


def test_words_on_the_line_of_an_attribution_are_kept():
    assert reply_in(f"Yes please. {ATTRIBUTION}\n> Shall we?") == "Yes please."


def test_a_dated_line_above_an_attribution_is_kept():
    assert reply_in(f"Paid on 01.06.2024 at 09:00\n{ATTRIBUTION}\n> Paid?") == "Paid on 01.06.2024 at 09:00"


@pytest.mark.parametrize(
    "body",
    [
        "The app says:\n> Error 41\nWhat now?",
        "The app says:\n> Error 41",
        "We lose calls.\n>100 a day",
        "Book this please.\n\nFrom: Oslo\nTo: Rome\nDate: 3 June 2024 10:15\n\nTwo adults.",
        "Hello\n\nOn 3 June 2024 at 10:15 your colleague wrote:\n\nRefund sent.\n\nIt never came.",
        "Hello\n\nSend the 2024 invoice to ann@example.com:\n\nNumber 12",
        "Two things.\n--\nAlso, why was I charged twice?",
        "Here it is.\n\nSent from my bank on Monday",
        "Here it is.\n\nSent from my iPhone\n\nAnd the PIN is missing.",
        f"{OUTLOOK_HEADER}\n\nNothing above this.",
        "> only a quote",
    ],
)
def test_words_that_only_look_like_history_are_kept(body):
    assert reply_in(body) == body


@pytest.mark.parametrize(
    "footer",
    ["-- \nAnn Lee\nExample Ltd", "Sent from my iPhone", "Von meinem iPad gesendet", "______\ncards mailing list"],
)
def test_signatures_and_footers_are_left_out(footer):
    assert reply_in(f"It came today.\n\n{footer}") == "It came today."


def test_a_first_mail_keeps_all_that_it_quotes():
    body = f"New enquiry\n\n{OUTLOOK_HEADER}\n\nWhere is my card?"

    assert read_mail(mail(body)).reply == body


@pytest.mark.parametrize(
    "history",
    [
        f"<div>{ATTRIBUTION}</div><blockquote><p>Has it?</p><blockquote>Older</blockquote></blockquote>",
        f'<blockquote type="cite">{ATTRIBUTION}<br>Has it?</blockquote>',
        "<hr><b>From:</b> Help<br><b>Sent:</b> Monday<br><b>To:</b> Ann<br><b>Subject:</b> Card<p>Has it?</p>",
    ],
)
def test_earlier_mail_is_left_out_of_html(history):
    assert reply_in(f"<div>It came <b>today</b>.</div>{history}", Content_Type="text/html") == "It came today."


def test_indented_html_is_not_a_quote():
    body = 'My address<blockquote style="margin:0 0 0 40px;border:none">1 High Street</blockquote>'

    assert reply_in(body, Content_Type="text/html") == "My address\n1 High Street"
