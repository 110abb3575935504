import pytest

from csassist.actions.cases import claim_case, close_case
from csassist.models import Case, Decision, Label, Queue, Team
from csassist.pipelines.surveys import run_due_surveys
from tests.desk import HTMX, arrive, fresh
from tests.factories import make_queue

pytestmark = pytest.mark.usefixtures("desk")


@pytest.fixture
def billing(client, manager):
    client.force_login(manager)
    return make_queue("Accounts", labels=["Billing"]).labels.get()


def offered(client):
    return client.get("/manage/labelling/").context["case"]


def answer(client, case, **fields):
    return client.post(f"/manage/labelling/{case.pk}/", fields, headers=HTMX)


def test_an_answer_is_a_decision_and_undo_takes_all_of_it_back(client, billing, manager):
    older, newer = arrive("one"), arrive("two")

    assert answer(client, newer, label=billing.pk).context["case"] == older
    assert list(Decision.objects.values_list("case", "label", "by")) == [(newer.pk, billing.pk, manager.pk)]
    assert fresh(newer).queue == billing.queue
    assert answer(client, older, skip="skip").context["case"] is None

    undone = [client.post("/manage/labelling/undo/", headers=HTMX).context["case"] for _ in range(2)]

    assert undone == [older, newer]
    assert not Decision.objects.exists()
    assert (fresh(newer).label, fresh(newer).queue) == (None, Queue.triage())
    assert client.post("/manage/labelling/undo/", headers=HTMX).status_code == 409


def test_history_is_offered_but_not_what_an_agent_holds(client, billing, agent):
    closed, held = arrive("one"), arrive("two")
    Case.objects.update(queue=Queue.triage())
    close_case(closed.pk, by=agent)
    claim_case(held.pk, by=agent)

    assert offered(client) == closed
    assert "got to case" in answer(client, held, label=billing.pk).text
    assert not Decision.objects.exists()


def test_sensitive_mail_is_not_offered_to_an_uncleared_manager(client, billing):
    secret = Label.objects.create(name="Legal")
    secret.cleared_teams.add(Team.objects.create(name="Lawyers"))
    Case.objects.filter(pk=arrive("one").pk).update(guarded_as=secret)

    assert offered(client) is None


def test_a_worker_ranks_the_mail_without_any_model(client, billing):
    unlike = arrive("one", "My parcel never came", Subject="Parcel")
    labelled, alike = (arrive(name, "The invoice is wrong", Subject="Invoice") for name in ("two", "three"))
    answer(client, labelled, label=billing.pk)
    assert offered(client) == alike

    run_due_surveys()

    assert offered(client) == unlike
