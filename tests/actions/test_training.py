from datetime import timedelta

import pytest
from django.utils import timezone

from csassist import live
from csassist.actions import training as actions
from csassist.errors import Refused
from csassist.models import AuditEntry, Family, ModelVersion, Training

pytestmark = pytest.mark.usefixtures("db")


def running(*, seconds_left):
    lease_until = timezone.now() + timedelta(seconds=seconds_left)
    return Training.objects.create(family=Family.MAIL, state=Training.State.RUNNING, lease_until=lease_until)


def version(number, family=Family.MAIL, **fields):
    return ModelVersion.objects.create(family=family, number=number, rows=1, figures={}, settings={}, **fields)


def test_starting_a_training_asks_a_worker_and_tells_managers(manager, enqueued, published):
    actions.start_training(Family.MAIL, by=manager)

    assert enqueued == ["training.train"]
    assert ("models", live.MANAGERS) in published
    assert AuditEntry.objects.get(action="training.started").by == manager


def test_a_family_has_one_training_at_a_time(manager):
    actions.start_training(Family.MAIL, by=manager)
    actions.start_training(Family.SCENARIOS, by=manager)

    with pytest.raises(Refused, match="under way"):
        actions.start_training(Family.MAIL, by=manager)


def test_an_unknown_family_is_refused(manager):
    with pytest.raises(Refused, match="no model called weather"):
        actions.start_training("weather", by=manager)


def test_a_dead_training_does_not_block_the_next(manager):
    running(seconds_left=-1)

    assert actions.start_training(Family.MAIL, by=manager).state == Training.State.QUEUED


def test_the_command_line_takes_over_a_queued_training(manager):
    queued = actions.start_training(Family.MAIL, by=manager)

    assert actions.start_training_here(Family.MAIL) == queued
    assert actions.claim_training(queued.pk) is None


def test_the_command_line_leaves_a_living_training_alone():
    running(seconds_left=10)

    assert actions.start_training_here(Family.MAIL) is None


@pytest.mark.parametrize(("seconds_left", "state"), [(-1, Training.State.FAILED), (10, Training.State.RUNNING)])
def test_recovery_fails_a_training_once_its_lease_is_over(seconds_left, state):
    running(seconds_left=seconds_left)

    actions.recover_trainings()

    assert Training.objects.get().state == state


def test_recovery_asks_again_for_a_queued_training(enqueued):
    Training.objects.create(family=Family.MAIL)

    actions.recover_trainings()

    assert enqueued == ["training.train"]


def test_a_training_given_up_for_dead_cannot_add_a_version():
    training = running(seconds_left=-1)
    actions.recover_trainings()

    with pytest.raises(actions.LeaseLost):
        actions.add_version(training.pk, ModelVersion(family=Family.MAIL), serve=True)


def test_rolling_back_leaves_one_version_in_service(manager):
    first = version(1)
    version(2, in_service=True)

    actions.put_in_service(first.pk, by=manager)

    assert ModelVersion.objects.get(in_service=True) == first
    assert AuditEntry.objects.get(action="model.put_in_service").by == manager


@pytest.mark.parametrize(
    ("family", "jobs"),
    [(Family.MAIL, ["scoring.warm_up", "rescore"]), (Family.CALL_QUESTIONS, ["interactive.warm_up"])],
)
def test_a_new_version_warms_its_workers_and_a_text_one_rescores_cases(manager, enqueued, monkeypatch, family, jobs):
    monkeypatch.setattr(actions, "rescore_waiting_cases", lambda: enqueued.append("rescore"))

    actions.put_in_service(version(1, family).pk, by=manager)

    assert enqueued == jobs
