from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from csassist.actions import cases
from csassist.actions.configuration import save_setting
from csassist.actions.delivery import mark_sent
from csassist.actions.merging import merge_cases
from csassist.actions.people import set_away, switch_queue
from csassist.actions.routing import reroute_waiting_cases
from csassist.actions.upkeep import release_absent_agents_cases, wake_snoozed_cases
from csassist.errors import Refused
from csassist.models import Case, Label, Message, Queue, User
from tests.desk import arrive, at_once, draft, fresh, predict, write
from tests.factories import make_queue

pytestmark = pytest.mark.usefixtures("desk")

MONDAY = datetime(2025, 3, 3, 9, tzinfo=UTC)


def test_of_two_claims_at_once_one_wins(transactional_db, agent, colleague):
    case = arrive("a@x")

    results = at_once(*(partial(cases.claim_case, case.pk, by=user) for user in (agent, colleague)))

    assert fresh(case).assignee == (agent, colleague)[results.index(None)]
    assert sum(isinstance(result, Refused) for result in results) == 1


def test_agents_who_ask_for_the_next_case_at_once_get_one_each(transactional_db, agent, colleague):
    waiting = {arrive("a@x"), arrive("b@x")}

    assert set(at_once(*(partial(cases.claim_next_case, by=user) for user in (agent, colleague)))) == waiting


def test_the_next_case_is_the_most_urgent_free_one_in_a_queue_that_is_on(agent, colleague, manager):
    taken, off, foreign, oldest, newer, urgent = (
        arrive(f"{hour}@x", at=MONDAY + timedelta(hours=hour)) for hour in range(6)
    )
    cases.claim_case(taken.pk, by=colleague)
    cases.move_case(off.pk, queue=make_queue("Off", teams=["Support"]), by=manager)
    switch_queue(agent, fresh(off).queue, on=False)
    cases.move_case(foreign.pk, queue=make_queue("Foreign"), by=manager)
    cases.prioritise_case(urgent.pk, priority=2, by=manager)

    assert [cases.claim_next_case(by=agent) for _ in range(4)] == [urgent, oldest, newer, None]


def test_a_case_is_never_left_with_someone_who_cannot_see_it(agent, manager):
    case = arrive("a@x")
    cases.claim_case(case.pk, by=agent)

    cases.move_case(case.pk, queue=make_queue("Foreign"), by=agent)

    assert fresh(case).assignee is None
    with pytest.raises(Refused, match="in no team"):
        cases.assign_case(case.pk, to=agent, by=manager)


def test_a_clock_paused_three_times_over_a_weekend_and_a_change_to_summer_time(agent, settings, travel):
    """Open 9 to 17, with eight hours to answer. Summer time began on Sunday 30 March."""
    settings.TIME_ZONE = "Europe/Stockholm"
    march = partial(datetime, 2025, 3, tzinfo=ZoneInfo("Europe/Stockholm"))
    case = arrive("a@x", at=march(27, 15))
    assert case.due_at == march(28, 15)

    # One hour runs before each pause, and five are left on Monday at 13.
    for start, end in [(march(27, 16), march(28, 10)), (march(28, 11), march(28, 16)), (march(29, 12), march(31, 13))]:
        travel(start)
        cases.snooze_case(case.pk, until=end, by=agent)
        assert fresh(case).due_at is None
        travel(end + timedelta(minutes=7))
        wake_snoozed_cases()

    assert (fresh(case).status, fresh(case).due_at) == ("open", datetime(2025, 4, 1, 8, tzinfo=UTC))


def test_the_customer_ends_a_snooze_by_writing(agent):
    cases.snooze_case(arrive("a@x").pk, until=timezone.now() + timedelta(days=3), by=agent)

    case = arrive("b@x", answers="a@x")

    assert (case.status, case.snoozed_until, case.paused_at) == ("open", None, None)


def test_an_agents_open_cases_return_after_eight_business_hours_unseen(agent, colleague, travel):
    travel(MONDAY + timedelta(days=4, hours=7))
    absent, present = arrive("a@x"), arrive("b@x")
    cases.claim_case(absent.pk, by=agent)
    cases.claim_case(present.pk, by=colleague)
    User.objects.filter(pk=colleague.pk).update(last_seen_at=MONDAY + timedelta(days=7, hours=1))

    for hours, holder in [(6, agent), (8, None)]:
        travel(MONDAY + timedelta(days=7, hours=hours))
        release_absent_agents_cases()
        assert (fresh(absent).assignee, fresh(present).assignee) == (holder, colleague)


def test_going_away_returns_open_cases_and_waiting_ones_once_they_wake(agent):
    cases.claim_case(arrive("a@x").pk, by=agent)
    write(arrive("b@x"), agent)

    assert set_away(agent, away=True) == 1
    assert arrive("c@x", answers="b@x").assignee is None


def test_merging_keeps_the_earlier_deadline_and_what_was_being_written(agent):
    old, new = arrive("a@x", at=MONDAY), arrive("b@x")
    draft(old, agent, "Half a thought")

    merge_cases(old.pk, into_id=new.pk, by=agent)

    assert (fresh(new).due_at, new.drafts.get().text) == (old.due_at, "Half a thought")
    with pytest.raises(Refused, match="was merged"):
        cases.claim_case(old.pk, by=agent)


def test_intake_scoring_rerouting_delivery_and_agents_at_once_never_deadlock(transactional_db, agent, manager):
    queues = [make_queue(name, labels=[name], teams=["Support"]) for name in ("Cards", "Bills")]
    waiting = [arrive(f"{number}@x") for number in range(8)]
    replies = [write(case, agent) for case in waiting[:4]]

    def remap(place):
        label = Label.objects.get(name="Cards")
        label.queue = queues[place % 2]
        save_setting(lambda: label.save() or label, by=manager)

    deeds = [
        lambda place: arrive(f"more{place}@x", answers=f"{7 - place}@x"),
        lambda place: predict(waiting[7 - place], "Cards"),
        lambda place: mark_sent(replies[place].pk),
        lambda place: merge_cases(waiting[place].pk, into_id=waiting[7 - place].pk, by=agent),
        lambda place: write(waiting[7 - place], manager, f"Note {place}", mode="note"),
        lambda place: cases.move_case(waiting[7 - place].pk, queue=Queue.triage(), by=manager),
        lambda place: set_away(agent, away=True),
        lambda place: save_setting(lambda: agent.save() or agent, by=manager),
        lambda place: reroute_waiting_cases(),
        remap,
    ]

    for place in range(4):
        assert not [each for each in at_once(*(partial(deed, place) for deed in deeds)) if isinstance(each, Refused)]

    assert Message.objects.filter(delivery="sent").count() == 4
    assert [case.messages.count() for case in Case.objects.filter(merged_into=None)] == [5] * 4
