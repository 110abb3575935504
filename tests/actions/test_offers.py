from itertools import count

import pytest
from django.utils import timezone

from csassist.actions.cases import claim_next_case, close_case
from csassist.actions.delivery import mark_sent
from csassist.models import Case, Label, Queue, User
from csassist.queries.skills import best_at
from tests.desk import arrive, predict, write
from tests.factories import make_queue, make_user

pytestmark = pytest.mark.usefixtures("desk")
numbers = count()


def new_case():
    return predict(arrive(f"{next(numbers)}@x"), "Roaming")


def settle(by, *, cases, replies):
    for _ in range(cases):
        case = new_case()
        for reply in range(replies):
            mark_sent(write(case, by, f"Answer {reply}").pk)
        close_case(case.pk, by=by)


@pytest.fixture
def expert(desk, agent):
    make_queue("Abroad", labels=["Roaming"], teams=["Support"])
    expert = make_user("expert", teams=["Support"], last_seen_at=timezone.now())
    settle(expert, cases=5, replies=1)
    settle(agent, cases=6, replies=2)
    Queue.objects.update(offers_cases=True)
    return expert


def test_the_best_agent_is_the_one_who_settles_cases_at_once(expert, agent, manager):
    settle(manager, cases=2, replies=1)

    assert best_at(Label.objects.get(name="Roaming").pk, User.objects.all()) == [expert, agent]


def test_an_offer_is_first_for_its_agent_last_for_others_and_limited(expert, agent):
    cases = [new_case() for _ in range(4)]

    assert [case.offered_to for case in cases] == [expert, expert, expert, None]
    assert [claim_next_case(by=user) for user in (agent, expert, agent)] == [cases[3], cases[0], cases[1]]


def test_nothing_is_offered_to_someone_who_is_away(expert):
    User.objects.update(is_away=True)

    assert not Case.objects.get(pk=new_case().pk).is_on_offer
