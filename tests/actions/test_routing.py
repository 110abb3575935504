from datetime import UTC, date, datetime

import pytest
from django.utils import timezone

from csassist import access
from csassist.actions.cases import assign_case, claim_case, close_case, move_case, prioritise_case, relabel_case
from csassist.actions.configuration import delete_setting, preview_moves, save_setting
from csassist.errors import Refused
from csassist.models import Case, Label, Queue, Rule, Team
from tests.desk import BOB, arrive, fresh, predict, put_model_in_service
from tests.factories import make_queue

pytestmark = pytest.mark.usefixtures("desk")


@pytest.fixture
def cards():
    return make_queue("Cards", labels=["Card"], teams=["Support"])


@pytest.fixture
def bills():
    return make_queue("Bills", labels=["Bill"], teams=["Support"])


def edit(row, **fields):
    def save():
        for name, value in fields.items():
            setattr(row, name, value)
        row.save()
        return row

    return save


@pytest.mark.parametrize(
    ("label", "abstained", "place"),
    [("Card", False, ("Cards", "model")), ("Card", True, ("Triage", "unsure")), ("Odd", False, ("Triage", "model"))],
    ids=["sure", "unsure", "a label with no queue"],
)
def test_the_model_routes_new_mail(cards, label, abstained, place):
    put_model_in_service()
    Label.objects.create(name="Odd")

    case = predict(arrive("a@x"), label, abstained=abstained)

    assert (case.queue.name, case.source) == place


def test_with_no_model_mail_goes_straight_to_triage(published):
    case = arrive("a@x")

    assert (case.queue, case.source) == (Queue.triage(), "no_model")
    assert ("cases", f"queue.{case.queue_id}") in published


def test_with_no_worker_mail_shows_in_triage_after_a_moment_with_a_deadline(agent, travel):
    put_model_in_service()
    case = arrive("a@x")
    travel(case.stored_at)
    assert not access.visible_cases(agent).exists()

    travel(timezone.now() + 2 * access.ROUTING_GRACE)

    assert access.visible_cases(agent).get().due_at


@pytest.mark.parametrize(
    ("conditions", "is_met"),
    [
        ({"senders": "EXAMPLE.com"}, True),
        ({"senders": "ample.com\nbob@example.com"}, False),
        ({"recipients": "help@example.org", "words": "refund\nMY  card"}, True),
        ({"recipients": "sales@example.org", "words": "card"}, False),
        ({"words": "car\n.*"}, False),
        ({"words": "card", "starts_on": date(2025, 3, 3), "ends_on": date(2025, 3, 3)}, True),
        ({"words": "card", "starts_on": date(2025, 3, 4)}, False),
        ({"words": "card", "ends_on": date(2025, 3, 2)}, False),
    ],
)
def test_a_rule_whose_conditions_all_hold_comes_before_the_model(cards, bills, conditions, is_met):
    Rule.objects.create(name="Campaign", queue=bills, priority=1, **conditions)

    case = predict(arrive("a@x", at=datetime(2025, 3, 3, 23, 59, tzinfo=UTC)), "Card")

    assert (case.queue, case.priority) == ((bills, 1) if is_met else (cards, 0))


@pytest.mark.parametrize("deed", ["label", "move", "claim"])
def test_a_model_never_overwrites_a_person(cards, bills, agent, deed):
    case = predict(arrive("a@x"), "Bill" if deed == "claim" else "Card")
    {
        "label": lambda: relabel_case(case.pk, label=bills.labels.get(), by=agent),
        "move": lambda: move_case(case.pk, queue=bills, by=agent),
        "claim": lambda: claim_case(case.pk, by=agent),
    }[deed]()

    assert predict(case, "Card").queue == bills


def test_a_new_rule_leaves_a_priority_that_a_person_set(bills, agent, manager):
    case = arrive("a@x")
    prioritise_case(case.pk, priority=2, by=agent)

    save_setting(edit(Rule(name="Cards", words="card", queue=bills)), by=manager)

    assert (fresh(case).queue, fresh(case).priority) == (bills, 2)


@pytest.mark.parametrize("change", ["mapping", "rule"])
def test_a_change_moves_only_waiting_unclaimed_cases(cards, bills, agent, manager, change):
    waiting, claimed, closed = (predict(arrive(f"{number}@x"), "Card") for number in range(3))
    claim_case(claimed.pk, by=agent)
    close_case(closed.pk, by=agent)
    row = cards.labels.get() if change == "mapping" else Rule(name="Cards", words="card")

    assert save_setting(edit(row, queue=bills), by=manager) == 1
    assert [fresh(case).queue for case in (waiting, claimed, closed)] == [bills, cards, cards]
    assign_case(claimed.pk, to=None, by=agent)
    assert fresh(claimed).queue == bills


def test_a_preview_changes_nothing_and_names_what_publishing_then_moves(cards, bills, manager):
    predict(arrive("a@x"), "Card")
    bobs = predict(arrive("b@x", From=BOB), "Card")
    before = list(Case.objects.order_by("pk").values())

    def add_rule():
        return Rule.objects.create(name="Bob", senders=BOB, queue=bills)

    [move], looked_at = preview_moves(add_rule, by=manager)

    assert (move.case, move.before, move.after, looked_at) == (bobs, cards, bills, 2)
    assert (list(Case.objects.order_by("pk").values()), Rule.objects.count()) == (before, 0)
    save_setting(add_rule, by=manager)
    assert bills.cases.get() == bobs


def test_the_cases_of_a_deleted_queue_go_to_triage_and_take_its_target(cards, manager):
    save_setting(edit(cards, target_hours=None), by=manager)
    case = predict(arrive("a@x"), "Card")
    assert case.due_at is None

    delete_setting(cards, by=manager)

    assert fresh(case).queue.is_triage
    assert fresh(case).due_at


def test_triage_stays_and_keeps_a_team(manager):
    for doomed in (Queue.triage(), Team.objects.get()):
        with pytest.raises(Refused, match="Triage"):
            delete_setting(doomed, by=manager)

    assert Queue.triage().teams.exists()


@pytest.mark.parametrize("change", [{"role": "manager"}, {"is_active": False}])
def test_the_last_admin_stays(admin, change):
    with pytest.raises(Refused, match="keep an admin"):
        save_setting(edit(admin, **change), by=admin)

    assert fresh(admin).is_admin


def test_deactivating_an_agent_releases_their_cases(agent, admin):
    claim_case(arrive("a@x").pk, by=agent)

    save_setting(edit(agent, is_active=False), by=admin)

    assert Case.objects.get().assignee is None


@pytest.mark.parametrize("is_claimed", [False, True])
@pytest.mark.parametrize(("change", "priority"), [(None, 0), ({"priority": 1}, 1), ({"words": "x", "priority": 1}, 0)])
def test_the_priority_that_a_rule_gave_follows_the_rule(bills, manager, change, priority, is_claimed):
    rule = Rule.objects.create(name="Cards", words="card", queue=bills, priority=2)
    case = arrive("a@x")
    if is_claimed:
        claim_case(case.pk, by=manager)

    if change:
        save_setting(edit(rule, **change), by=manager)
    else:
        delete_setting(rule, by=manager)
    assign_case(case.pk, to=None, by=manager)

    assert fresh(case).priority == priority


def test_a_rule_leaves_a_normal_priority_that_a_person_set(bills, agent, manager):
    case = arrive("a@x")
    prioritise_case(case.pk, priority=0, by=agent)

    save_setting(edit(Rule(name="Cards", words="card", queue=bills, priority=2)), by=manager)

    assert fresh(case).priority == 0


def test_the_last_admin_cannot_be_deleted(admin, manager):
    with pytest.raises(Refused, match="keep an admin"):
        delete_setting(admin, by=manager)
