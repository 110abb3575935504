"""Letters as real messages, in the shapes that mail programs and web forms give them."""

from datetime import datetime
from email.message import EmailMessage
from email.utils import formataddr, make_msgid, parseaddr
from random import Random
from textwrap import indent

from django.utils.html import linebreaks

from csassist.demo.letters import Letter, new_letter
from csassist.demo.people import CUSTOMERS, Person
from csassist.demo.script import DESK, WORDING

CUSTOMER_AT = {customer.email: customer for customer in CUSTOMERS}


def new_mail(random: Random, at: datetime, letter: Letter | None = None) -> EmailMessage:
    letter = letter or new_letter(random)
    writer, shape = letter.writer, random.random()
    mail = _message(_address(writer), DESK["address"], letter.subject, letter.body, at)
    if shape < 0.1:
        mail.replace_header("From", formataddr((f"{DESK['name']} contact form", DESK["web_form"])))
        mail["Reply-To"] = _address(writer)
        mail.set_content(f"Name: {writer.name}\nAccount: {writer.customer_id}\n\n{letter.body}")
    elif shape < 0.4:
        html = linebreaks(letter.body, autoescape=True)
        mail.add_alternative(f'<div style="font-family: Georgia, serif">{html}</div>', subtype="html")
    if random.random() < 0.12:
        mail.add_attachment(writer.says(random, [WORDING["attachment"]]), filename="my-notes.txt")
    return mail


def chaser(random: Random, mail: EmailMessage, at: datetime) -> EmailMessage:
    """The customer writes again before anyone has answered."""
    writer = CUSTOMER_AT[parseaddr(mail["Reply-To"] or mail["From"])[1]]
    return _reply(mail, _address(writer), DESK["address"], writer.says(random, WORDING["chasers"]), at)


def desk_reply(mail: EmailMessage, agent: str, text: str, at: datetime) -> EmailMessage:
    return _reply(mail, formataddr((agent, DESK["address"])), mail["Reply-To"] or mail["From"], text, at, quote=False)


def customer_answer(random: Random, reply: EmailMessage, at: datetime) -> EmailMessage | None:
    """What comes back after one of our replies. Only the company's customers write."""
    writer = CUSTOMER_AT.get(parseaddr(reply["To"] or "")[1])
    if writer is None:
        return None
    if random.random() < 0.8:
        text = f"{writer.says(random, WORDING['answers'])}\n\n{writer.says(random, WORDING['signatures'])}"
        return _reply(reply, _address(writer), DESK["address"], text, at)
    text = writer.says(random, [WORDING["out_of_office"]])
    away = _reply(reply, _address(writer), DESK["address"], text, at, quote=False)
    away.replace_header("Subject", f"Automatic reply: {reply['Subject']}")
    away["Auto-Submitted"] = "auto-replied"
    return away


def _reply(parent: EmailMessage, sender: str, to: str, text: str, at: datetime, *, quote: bool = True) -> EmailMessage:
    if quote and isinstance(body := parent.get_body(["plain"]), EmailMessage):
        text += f"\n\nOn {parent['Date']}, {parent['From']} wrote:\n{indent(body.get_content(), '> ', bool)}"
    mail = _message(sender, to, f"Re: {parent.get('Subject', '').removeprefix('Re:').strip()}", text, at)
    mail["In-Reply-To"] = parent["Message-ID"]
    return mail


def _message(sender: str, to: str, subject: str, text: str, at: datetime) -> EmailMessage:
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"], mail["Date"] = sender, to, subject, at
    mail["Message-ID"] = make_msgid(domain="mail.example")
    mail.set_content(text)
    return mail


def _address(person: Person) -> str:
    return formataddr((person.name, person.email))
