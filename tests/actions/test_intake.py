from functools import partial

import pytest
from django.db import IntegrityError, transaction
from hypothesis import example, given
from hypothesis import strategies as st

from csassist.actions.cases import delete_case
from csassist.actions.filing import Arrival
from csassist.actions.intake import dismiss_set_aside, import_mail, receive_mail
from csassist.connectors.mail.parse import MAX_MESSAGE_BYTES
from csassist.errors import Refused
from csassist.models import Case, Message, SetAside
from tests.connectors.mail.test_any_input import mails
from tests.desk import ANN, HELP, arrive, at_once, letter, seeded, write

pytestmark = pytest.mark.usefixtures("desk")


def outcome_of(raw, **way):
    return receive_mail(Arrival(raw, "a test", **way)).outcome


@pytest.mark.parametrize("own_id", ["a@x", None])
def test_the_same_mail_by_another_way_is_stored_once(own_id):
    copies = [f"Delivered-To: {address}@example.org\r\n".encode() + letter(own_id) for address in ("help", "sales")]

    assert list(map(outcome_of, copies)) == ["stored", "duplicate"]
    assert Message.objects.count() == 1


def test_the_database_refuses_a_second_copy():
    copy = arrive("a@x").messages.get()
    copy.pk = None

    with pytest.raises(IntegrityError):
        copy.save()


def test_pollers_at_once_store_a_thread_once_and_whole(transactional_db):
    letters = [letter("a@x"), letter("b@x", answers="a@x"), letter("c@x", answers="b@x")]

    outcomes = at_once(*(partial(outcome_of, raw) for raw in letters * 2))

    assert sorted(outcomes) == ["duplicate"] * 3 + ["stored"] * 3
    assert Case.objects.get(merged_into=None).messages.count() == 3


def test_our_own_reply_rewritten_in_a_sent_folder_is_a_duplicate(agent):
    raw = bytes(write(arrive("a@x"), agent).original.raw)

    assert outcome_of(raw + b"A footer from the server.\r\n", is_sent=True) == "duplicate"


def test_a_deleted_case_stays_deleted(manager):
    case = arrive("a@x")
    reply = bytes(write(case, manager).original.raw)

    delete_case(case.pk, by=manager)

    assert [outcome_of(letter("a@x")), outcome_of(reply + b"Footer", is_sent=True)] == ["duplicate"] * 2
    assert not Case.objects.exists()


def test_an_agent_cannot_delete_a_case(agent):
    with pytest.raises(Refused, match="Only a manager"):
        delete_case(arrive("a@x").pk, by=agent)


def test_unreadable_and_oversized_mail_is_set_aside_and_the_rest_arrive():
    raws = [letter("a@x"), b"\0\1\2", letter("b@x", b"x" * MAX_MESSAGE_BYTES), letter("c@x")]

    outcomes = import_mail((("a name\udcff.eml", raw) for raw in raws), history=False)

    assert outcomes == {"stored": 2, "set aside": 2}
    assert SetAside.objects.filter(reason__contains="over the limit").count() == 1


def test_dismissed_mail_does_not_come_back(agent):
    outcome_of(b"junk")
    dismiss_set_aside(SetAside.objects.get(), by=agent)

    outcome_of(b"junk")

    assert SetAside.objects.get().is_dismissed


@seeded
@given(mails | st.binary(), st.booleans())
@example(letter("a@x", Date="1 Jan 0100 00:00 +2359"), False)
@example(letter("a@x", Date="31 Dec 9999 23:59 -0000"), False)
@example(letter("a@x", "é" * 300_000, From=f"{'İ' * 240}@example.com"), False)
def test_no_input_stops_intake(raw, is_history):
    with transaction.atomic():
        first, second = (outcome_of(raw, is_history=is_history) for _ in range(2))

        assert (first, second) in [("stored", "duplicate"), ("set aside", "set aside")]
        assert Message.objects.count() + SetAside.objects.count() == 1
        transaction.set_rollback(True)


def test_a_web_form_that_sends_through_our_mailbox_opens_a_case_even_if_its_sent_copy_comes_first():
    raw = letter("a@x", From=HELP, To=HELP, Reply_To=ANN)

    assert [outcome_of(raw, is_sent=True), outcome_of(raw)] == ["stored", "duplicate"]
    assert Case.objects.values_list("status", "customer_email").get() == ("open", ANN)
