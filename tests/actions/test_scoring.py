from datetime import timedelta

import pytest
from django.utils import timezone

from csassist.actions.scoring import CLAIM, claim_cases_to_score
from csassist.models import Case
from tests.learning import START, waiting_case

pytestmark = pytest.mark.usefixtures("db")


def test_the_newest_active_case_comes_first_and_history_last():
    history = waiting_case("Closed", at=START + timedelta(days=2), status=Case.Status.CLOSED)
    newest = waiting_case("New", at=START + timedelta(days=1))
    backlog = waiting_case("Old")

    assert [claim_cases_to_score(1) for _ in range(4)] == [[newest], [backlog], [history], []]


def test_the_cases_of_a_dead_worker_fall_due_again(monkeypatch):
    case = waiting_case("Hello")
    claim_cases_to_score(1)
    later = timezone.now() + CLAIM
    monkeypatch.setattr(timezone, "now", lambda: later)

    assert claim_cases_to_score(1) == [case]
