import pytest
from django.db import transaction

from csassist import live
from csassist.actions import intake
from csassist.actions.predictions import record_case_predictions
from csassist.models import Case, Queue
from tests.desk import HTMX, letter


@pytest.fixture
def sent(monkeypatch, transactional_db, desk):
    news = []
    monkeypatch.setattr(live, "_send", news.append)
    return news


def test_what_was_rolled_back_is_not_published(sent):
    with live.batched():
        live.publish("kept", to=["group"])
        with transaction.atomic():
            live.publish("lost", to=["group"])
            transaction.set_rollback(True)

    assert sent == [{"group": {"kept"}}]


def test_work_on_many_cases_is_published_once(sent, monkeypatch, client, agent):
    monkeypatch.setattr(intake, "BATCH_SECONDS", 600)
    client.force_login(agent)

    intake.import_mail([("a test", letter(f"{number}@x")) for number in range(5)], history=False)
    cases = list(Case.objects.all())
    record_case_predictions([(case, []) for case in cases])
    client.post("/cases/do/close/", {"case": [case.pk for case in cases]}, headers=HTMX)

    each_case, triage = {f"case-{case.pk}" for case in cases}, live.queue(Queue.triage().pk)
    assert [news[triage] - {"cases"} for news in sent] == [each_case] * 3
