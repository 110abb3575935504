"""Doing to the desk what customers, agents and workers do, through its real actions."""

from concurrent.futures import ThreadPoolExecutor
from email.utils import format_datetime
from threading import Barrier

from django.db import connection
from django.utils import timezone
from hypothesis import HealthCheck, settings

from csassist.actions.drafts import save_draft
from csassist.actions.filing import Arrival
from csassist.actions.intake import receive_mail
from csassist.actions.predictions import record_case_predictions
from csassist.actions.writing import send_draft
from csassist.errors import Refused
from csassist.models import Case, Family, Label, Mailbox, ModelVersion, Prediction
from csassist.queries.conversation import draft_for
from tests.connectors.mail import samples

HELP, ANN, BOB, COURIER = "help@example.org", "ann@example.com", "bob@example.net", "depot@courier.example"
HTMX = {"HX-Request": "true"}

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=HealthCheck)


def add_mailbox():
    return Mailbox.objects.create(address=HELP, name="Help desk", smtp_host="127.0.0.1")


def letter(own_id, body="Where is my card?", *, answers=None, at=None, **fields):
    usual = {
        "Message_ID": own_id and f"<{own_id}>",
        "In_Reply_To": answers and f"<{answers}>",
        "Date": at and format_datetime(at),
    }
    return samples.mail(body, **(usual | fields))


def bounce_of(message_id):
    return samples.multipart(
        "report; report-type=delivery-status",
        samples.part("It could not be delivered."),
        samples.part(
            f"Final-Recipient: rfc822; {ANN}\r\nAction: failed\r\nStatus: 5.1.1\r\nDiagnostic-Code: smtp; 550 No user",
            Content_Type="message/delivery-status",
        ),
        samples.part(f"Message-ID: <{message_id}>\r\n", Content_Type="text/rfc822-headers"),
        From="MAILER-DAEMON@example.com",
        Subject="Undelivered Mail Returned to Sender",
    )


def take_in(raw, **way):
    return Case.objects.get(pk=receive_mail(Arrival(raw, "a test", **way)).case_id)


def arrive(*arguments, **fields):
    return take_in(letter(*arguments, **fields))


def draft(case, by, text="It is on its way.", *, mode="reply", **typed):
    offered = draft_for(fresh(case), by, mode)
    fields = {"to": offered.to, "cc": offered.cc, "seen_message": offered.seen_message} | typed
    return save_draft(case, by=by, mode=mode, text=text, **fields)


def write(*arguments, close=False, **typed):
    return send_draft(draft(*arguments, **typed), close=close)


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def put_model_in_service():
    return ModelVersion.objects.create(family=Family.MAIL, number=1, rows=1, figures={}, settings={}, in_service=True)


def predict(case, label, *, abstained=False):
    """What a scoring worker does with a model's answer."""
    Case.objects.filter(pk=case.pk).update(scoring_asked_at=timezone.now())
    ranking = [[Label.objects.get(name=label).pk, 0.9]]
    record_case_predictions([(fresh(case), [Prediction(family=Family.MAIL, ranking=ranking, abstained=abstained)])])
    return fresh(case)


def at_once(*deeds):
    """Each on a thread and a connection of its own. Gives what each returned, or its refusal."""
    start = Barrier(len(deeds))

    def run(deed):
        try:
            connection.ensure_connection()
            start.wait()
            return deed()
        except Refused as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(deeds)) as pool:
        return list(pool.map(run, deeds))
