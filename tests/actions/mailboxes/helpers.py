from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from csassist.actions.mailboxes import fetching
from csassist.models import Intake, Message


def letter(subject, *, sender="ann@example.org", to="help@desk.example", answers="", text="Please help."):
    thread = f"In-Reply-To: <{answers}@test>\r\n" if answers else ""
    return f"From: {sender}\r\nTo: {to}\r\nMessage-ID: <{subject}@test>\r\n{thread}Subject: {subject}\r\n\r\n{text}\r\n"


def fetch():
    """Poll as the schedule does, and return the first mailbox's state."""
    for mailbox in fetching.mailboxes_to_fetch():
        fetching.fetch_mail(mailbox)
    return Intake.objects.first()


def subjects():
    return list(Message.objects.order_by("pk").values_list("subject", flat=True))


def twice_at_once(work):
    def run(_):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        return list(pool.map(run, range(2)))
