import pytest
from django.urls import reverse
from django.utils import timezone

from csassist import access
from csassist.actions.cases import (
    assign_case,
    claim_case,
    claim_next_case,
    close_case,
    judge_tone,
    move_case,
    relabel_case,
)
from csassist.actions.configuration import delete_setting, save_setting
from csassist.actions.gaps import replace_gaps
from csassist.actions.labels import merge_label
from csassist.actions.merging import merge_cases, split_case
from csassist.actions.predictions import record_case_predictions
from csassist.errors import Refused
from csassist.models import Case, Family, Label, Prediction, Queue, Rule, Team
from csassist.models.catalogue import Priority
from csassist.queries.cases import case_list, counts
from csassist.queries.gaps import cases_without_a_scenario, open_gaps
from tests.desk import arrive, fresh, predict, put_model_in_service
from tests.factories import make_queue, make_user

pytestmark = pytest.mark.usefixtures("desk")


@pytest.fixture
def health(db):
    make_queue("Care", labels=["Health", "Address"], teams=["Support", "Nurses"])
    label = Label.objects.get(name="Health")
    label.cleared_teams.set(Team.objects.filter(name="Nurses"))
    put_model_in_service()
    return label


@pytest.fixture
def nurse(health):
    return make_user("nurse", teams=["Nurses"])


def sees(user, case):
    return access.visible_cases(user).filter(pk=case.pk).exists()


def test_only_cleared_teams_see_the_case_anywhere(client, nurse, agent, admin):
    case = predict(arrive("a@x", "My diagnosis"), "Health")

    assert [sees(user, case) for user in (nurse, agent, admin)] == [True, False, False]
    assert not case_list(agent, view="open")
    assert not case_list(agent, view="open", words="diagnosis")
    assert counts(agent)[0]["open"] == 0
    assert claim_next_case(by=agent) is None
    client.force_login(agent)
    assert client.get(reverse("agent:original", args=[case.messages.get().pk])).status_code == 404


def test_mail_that_only_may_be_sensitive_skips_triage(health, nurse, agent):
    case = arrive("a@x")
    ranking = [[Label.objects.get(name="Address").pk, 0.5], [health.pk, 0.3]]

    record_case_predictions([(case, [Prediction(family=Family.MAIL, ranking=ranking, abstained=True)])])

    assert (fresh(case).queue.name, sees(nurse, case), sees(agent, case)) == ("Care", True, False)


def test_a_rule_cannot_show_sensitive_mail_to_others(nurse, agent):
    Rule.objects.create(name="All cards", words="card", queue=Queue.triage())
    case = arrive("a@x", "My card, and my diagnosis")
    assert not sees(agent, case)

    predict(case, "Health")

    assert (sees(nurse, case), sees(agent, case)) == (True, False)


def test_only_a_person_lifts_the_guard(nurse, agent):
    case = predict(predict(arrive("a@x"), "Health"), "Address")
    assert not sees(agent, case)

    relabel_case(case.pk, label=case.label, by=nurse)

    assert sees(agent, case)


def test_giving_the_label_hands_the_case_over(health, nurse, agent):
    case = predict(arrive("a@x"), "Address")
    claim_case(case.pk, by=agent)

    relabel_case(case.pk, label=health, by=agent)

    assert (fresh(case).assignee, sees(agent, case), sees(nurse, case)) == (None, False, True)


def test_making_a_label_sensitive_hides_its_old_cases_and_releases_them(health, agent, manager):
    closed, claimed = (predict(arrive(name), "Address") for name in ("a@x", "b@x"))
    close_case(closed.pk, by=agent)
    claim_case(claimed.pk, by=agent)
    label = closed.label

    save_setting(lambda: label.cleared_teams.set(health.cleared_teams.all()) or label, by=manager)

    assert (sees(agent, closed), sees(agent, claimed), fresh(claimed).assignee) == (False, False, None)


def test_merging_splitting_and_following_keep_the_guard(nurse, agent):
    secret, plain = predict(arrive("a@x"), "Health"), predict(arrive("b@x", "Moved house"), "Address")
    merge_cases(secret.pk, into_id=plain.pk, by=nurse)
    split = split_case(plain.pk, message_id=plain.messages.last().pk, by=nurse)
    Case.objects.filter(pk=plain.pk).update(status="closed", closed_at=timezone.now().replace(year=2020))
    following = predict(arrive("c@x", "Again", answers="a@x"), "Address")

    assert following.follows == plain
    assert [sees(agent, case) for case in (plain, split, following)] == [False] * 3


def test_a_guarded_case_cannot_be_put_where_nobody_sees_it(health, nurse, agent, manager):
    case = predict(arrive("a@x"), "Health")

    with pytest.raises(Refused, match="no team of Triage is cleared"):
        move_case(case.pk, queue=Queue.triage(), by=nurse)
    with pytest.raises(Refused, match="cannot see this case"):
        assign_case(case.pk, to=agent, by=nurse)
    with pytest.raises(Refused, match="must serve Triage"):
        delete_setting(case.queue, by=manager)


def test_deleting_or_merging_cannot_lift_the_guard(health, manager):
    for deed in (
        lambda: delete_setting(health, by=manager),
        lambda: delete_setting(Team.objects.get(name="Nurses"), by=manager),
        lambda: merge_label(health, into=Label.objects.get(name="Address"), by=manager),
    ):
        with pytest.raises(Refused):
            deed()


@pytest.fixture
def legal(health):
    make_queue("Law", labels=["Legal"], teams=["Lawyers"])
    label = Label.objects.get(name="Legal")
    label.cleared_teams.set(Team.objects.filter(name="Lawyers"))
    return label


@pytest.mark.parametrize("deed", [claim_case, close_case, lambda pk, by: move_case(pk, queue=Queue.triage(), by=by)])
def test_a_case_that_was_handled_before_the_model_looked_is_guarded_too(nurse, agent, deed):
    case = arrive("a@x")
    Case.objects.update(queue=Queue.triage())
    deed(case.pk, by=agent)

    predict(case, "Health")

    assert (sees(nurse, case), sees(agent, case), fresh(case).assignee) == (True, False, None)


def test_one_guard_never_gives_way_to_another(legal, nurse):
    lawyer, both = make_user("lawyer", teams=["Lawyers"]), make_user("both", teams=["Lawyers", "Nurses"])
    case, other = predict(predict(arrive("a@x"), "Health"), "Legal"), predict(arrive("b@x", "A writ"), "Legal")

    assert (sees(nurse, case), sees(lawyer, case)) == (True, False)
    with pytest.raises(Refused, match="different sensitive labels"):
        merge_cases(case.pk, into_id=other.pk, by=both)


def test_closed_cases_move_to_where_a_cleared_team_sees_them(legal, agent, manager):
    case = predict(arrive("a@x"), "Address")
    close_case(case.pk, by=agent)

    merge_label(case.label, into=legal, by=manager)

    assert sees(make_user("lawyer", teams=["Lawyers"]), case)


def test_gaps_hold_no_words_of_sensitive_cases(health, manager):
    secret, plain = arrive("a@x"), arrive("b@x", "Other")
    Case.objects.update(updated_at=timezone.now())
    Prediction.objects.bulk_create(
        Prediction(family=Family.SCENARIOS, case=case, ranking=[], abstained=True) for case in (secret, plain)
    )
    replace_gaps([(["diagnosis"], [secret.pk, plain.pk])])
    assert open_gaps(manager)

    predict(secret, "Health")

    assert (open_gaps(manager), list(cases_without_a_scenario())) == ([], [plain])


@pytest.mark.parametrize("is_angry", [True, False])
def test_judging_the_tone_keeps_an_urgency_that_anger_did_not_give(agent, is_angry):
    case = arrive("a@x")
    Case.objects.update(queue=Queue.triage(), priority=Priority.URGENT)

    judge_tone(case.pk, is_angry=is_angry, by=agent)

    assert fresh(case).priority == Priority.URGENT
