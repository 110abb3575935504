"""Live mail, events and calls, sent through the site's HTTP API as a company's own systems would."""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from email.message import EmailMessage
from random import Random
from typing import Any

import httpx
from django.db import close_old_connections
from django.utils import timezone

from csassist.actions.calls import wrap_up_call
from csassist.actions.people import create_token
from csassist.demo import colleagues, journeys, mail, people, sink
from csassist.demo.script import DESK
from csassist.models import ApiToken, Call, Mailbox, Role, User

logger = logging.getLogger(__name__)

TOKEN_NAME = "Simulated traffic"
CALL_PREFIX = "demo-"
# Pauses, in seconds, from the shortest to the longest.
BETWEEN_MAILS, BETWEEN_CALLS, BETWEEN_CHORES = (8, 22), (45, 75), (5, 10)
RINGING, TALKING, WRAPPING_UP = (8, 12), (15, 25), (15, 20)
BEFORE_ANSWERING = (15, 45)
BEFORE_STARTING = (20, 25)  # The workers are still loading their models.


class Traffic:
    """It runs on daemon threads, and so ends with the process."""

    def __init__(self, address: str) -> None:
        ApiToken.objects.filter(name=TOKEN_NAME).delete()
        token = create_token(TOKEN_NAME, scopes=ApiToken.Scope.values, by=None)
        headers = {"Authorization": f"Bearer {token}"}
        self.api = httpx.Client(base_url=f"{address}/api/v1", headers=headers, timeout=30, trust_env=False)
        self.random = Random()

    def start(self) -> None:
        port = sink.Sink(self.consider_answering).start()
        to_sink = {"smtp_host": sink.HOST, "smtp_port": port, "smtp_security": "none", "smtp_signs_in": False}
        Mailbox.objects.update_or_create(address=DESK["address"], defaults=to_sink)
        chores = (lambda: colleagues.work(self.random), BETWEEN_CHORES)
        for step, pause in [(self.send_mail, BETWEEN_MAILS), (self.make_call, BETWEEN_CALLS), chores]:
            threading.Thread(target=self._repeat, args=[step, pause], daemon=True).start()

    def send_mail(self) -> None:
        message = mail.new_mail(self.random, timezone.now())
        self._post_mail(message)
        if self.random.random() < 0.08:
            self._later(lambda: self._post_mail(mail.chaser(self.random, message, timezone.now())))

    def consider_answering(self, reply: EmailMessage) -> None:
        if self.random.random() < 0.4:
            self._later(lambda: self._post_mail(mail.customer_answer(self.random, reply, timezone.now())))

    def make_call(self) -> None:
        agent = User.objects.get(username=Role.AGENT)
        question = journeys.some_question(self.random)
        call = {"callId": f"{CALL_PREFIX}{uuid.uuid4()}", "from": self._caller(question), "to": DESK["phone"]}
        call |= {"queue": journeys.QUESTIONS[question]["department"], "user": agent.username}
        self._post("/cti", json=call | {"event": "newCall"})
        self._pause(RINGING)
        self._post("/cti", json=call | {"event": "answer"})
        self._pause(TALKING)
        self._post("/cti", json=call | {"event": "hangup", "cause": "normalClearing"})
        self._pause(WRAPPING_UP)
        self._skip_wrap_ups()

    def _caller(self, question: str) -> str:
        """The number of a stranger, or of a customer whose last hours have just been tracked."""
        if self.random.random() < 0.08:
            return people.phone_number(self.random.randrange(people.CUSTOMER_COUNT, people.NUMBER_COUNT))
        customer = self.random.choice(people.CUSTOMERS)
        for event in journeys.lead_up(self.random, customer, question, timezone.now()):
            track = {"userId": event.pop("customer_id"), "event": event.pop("event_type")}
            self._post("/track", json=track | {"timestamp": event.pop("time").isoformat(), "properties": event})
        return customer.phone

    def _skip_wrap_ups(self) -> None:
        """A call on screen covers the assist panel. The last one stays for one more round if it has notes."""
        ours = Call.objects.filter(call_id__startswith=CALL_PREFIX)
        last = ours.last()
        for call in ours.filter(on_screen=True):
            if not (call == last and call.notes):
                self._post("/cti", json={"event": "hangup", "callId": call.call_id})  # Ctrl-C may have cut it short.
                wrap_up_call(call.pk, question=None, by=call.agent or User.objects.get(username=Role.MANAGER))

    def _post_mail(self, message: EmailMessage | None) -> None:
        if message:
            self._post("/mail", content=message.as_bytes(), headers={"Content-Type": "message/rfc822"})

    def _post(self, path: str, **request: Any) -> None:
        self.api.post(path, **request).raise_for_status()

    def _pause(self, seconds: tuple[int, int]) -> None:
        time.sleep(self.random.uniform(*seconds))

    def _later(self, step: Callable[[], None]) -> None:
        timer = threading.Timer(self.random.uniform(*BEFORE_ANSWERING), _attempt, [step])
        timer.daemon = True
        timer.start()

    def _repeat(self, step: Callable[[], None], pause: tuple[int, int]) -> None:
        self._pause(BEFORE_STARTING)
        while True:
            close_old_connections()
            _attempt(step)
            self._pause(pause)


def _attempt(step: Callable[[], None]) -> None:
    """Visitors can change anything, such as revoke the token or rename a user, and the rest must carry on."""
    try:
        step()
    except httpx.NetworkError:  # The site is stopping.
        pass
    except Exception as error:
        logger.warning("Some simulated traffic was skipped: %s", error)
