from random import Random

import pytest
from django.utils import timezone

from csassist.actions.cases import claim_case
from csassist.actions.filing import Arrival
from csassist.actions.intake import receive_mail
from csassist.actions.upkeep import note_viewing
from csassist.demo import colleagues, mail
from csassist.models import Case, Decision, Label, Mailbox
from tests import factories


@pytest.fixture
def cases(agent, manager, monkeypatch):
    factories.make_user(colleagues.NAMES[0], teams=["Support"])
    Mailbox.objects.create(address="help@brindlewave.example", smtp_host="127.0.0.1")
    for limit in ("KEPT_OPEN", "KEPT_WAITING", "KEPT_CLOSED"):
        monkeypatch.setattr(colleagues, limit, 2)
    random = Random(0)
    for _ in range(12):
        receive_mail(Arrival(mail.new_mail(random, timezone.now()).as_bytes(), "test"))
    Case.objects.update(label=Label.objects.create(name="Bills"))
    return list(Case.objects.order_by("pk"))


def work_a_while():
    random = Random(0)
    for _ in range(20):
        colleagues.work(random)


def test_the_desk_stays_small_and_no_model_is_taught(cases):
    work_a_while()
    assert Case.objects.filter(status="open").count() == 2
    assert Case.objects.count() <= 6
    assert not Decision.objects.exists()


def test_what_a_visitor_has_claimed_or_is_reading_stays(cases, agent):
    claim_case(cases[0].pk, by=agent)
    note_viewing(agent, cases[1])
    work_a_while()
    assert Case.objects.filter(pk__in=[cases[0].pk, cases[1].pk], status="open").count() == 2
