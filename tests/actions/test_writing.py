from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from csassist.actions.cases import close_case, move_case, relabel_case
from csassist.actions.delivery import mark_sent
from csassist.actions.drafts import MAX_ATTACHMENTS, attach_files
from csassist.actions.merging import merge_cases, split_case
from csassist.actions.writing import Stale, reply_as_one_of_many, send_draft, start_case
from csassist.errors import Refused
from csassist.models import Contact, Decision, Draft, Label, Mailbox, Message, Queue
from csassist.queries.conversation import original_of
from tests.connectors.mail.samples import multipart, part
from tests.desk import (
    ANN,
    BOB,
    COURIER,
    HELP,
    arrive,
    at_once,
    bounce_of,
    draft,
    fresh,
    letter,
    predict,
    take_in,
    write,
)
from tests.factories import make_queue

pytestmark = pytest.mark.usefixtures("desk")


@pytest.fixture
def case():
    return arrive("a@x")


@pytest.fixture
def labelled(case):
    make_queue("Cards", labels=["Card"], teams=["Support"])
    return predict(case, "Card")


def secret_answer(parent, **fields):
    file = part("secret", Content_Disposition="attachment; filename=secret.txt")
    thread = {"From": COURIER, "Cc": "secret@courier.example", "Message_ID": "<secret@x>", "In_Reply_To": f"<{parent}>"}
    return multipart("mixed", part("The secret is that we lost it."), file, **(thread | fields))


def assert_for_ann_alone(reply):
    mail = original_of(reply)
    assert (reply.to, reply.cc, mail.parents, mail.attachments) == ([ANN], [], ("a@x",), ())
    assert mail.text.strip() == "It is on its way."


def test_a_reply_is_signed_threaded_copied_to_all_and_queued(agent, enqueued):
    agent.signature = "Regards, {{agent.first_name}}"
    case = arrive("a@x", Cc=f"{BOB}, {HELP}")

    sent = write(case, agent, "Dear {{customer.first_name}}")

    assert (sent.subject, sent.to, sent.cc, sent.parents) == ("Re: My card", [ANN], [BOB], ["a@x"])
    assert original_of(sent).text.split() == ["Dear", "Ann", "Regards,", "agent"]
    assert (sent.delivery, fresh(case).status, fresh(case).assignee) == ("queued", "waiting", agent)
    assert "mail.send_outbox" in enqueued


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ({"text": "On {{customer.price-plan}}"}, "no value"),
        ({"text": " "}, "Write something"),
        ({"to": ""}, "Fill in To"),
        ({"cc": HELP}, "own addresses"),
        ({"cc": "bob"}, "not an address"),
    ],
)
def test_a_refused_reply_keeps_its_draft(case, agent, typed, advice):
    with pytest.raises(Refused, match=advice):
        write(case, agent, **typed)

    assert (case.drafts.count(), case.messages.count(), fresh(case).assignee) == (1, 1, None)


def test_attachments_leave_with_the_reply_up_to_a_limit(case, agent):
    typed = draft(case, agent)
    attach_files(typed, [SimpleUploadedFile("räkning.pdf", b"%PDF\0", "application/pdf")])

    with pytest.raises(Refused, match="Send a link"):
        attach_files(typed, [SimpleUploadedFile("a", b"a")] * MAX_ATTACHMENTS)
    [file] = original_of(send_draft(typed)).attachments
    assert (file.name, file.content) == ("räkning.pdf", b"%PDF\0")


def test_a_reply_is_held_with_its_draft_if_the_customer_wrote_meanwhile(case, agent):
    typed = draft(case, agent)
    arrive("b@x", "Found it!", answers="a@x")

    with pytest.raises(Stale, match="Ann Lee wrote"):
        send_draft(typed)
    assert Draft.objects.get().text == typed.text


def test_notes_and_machine_mail_do_not_hold_a_reply(case, agent, colleague):
    typed = draft(case, agent)
    write(case, colleague, mode="note")
    arrive("b@x", answers="a@x", Auto_Submitted="auto-replied")

    assert send_draft(typed).delivery == "queued"


def test_of_two_agents_who_answer_at_once_one_sends_and_one_keeps_a_draft(transactional_db, case, agent, colleague):
    results = at_once(*(partial(send_draft, draft(case, user)) for user in (agent, colleague)))

    assert {type(result) for result in results} == {Message, Stale}
    assert Draft.objects.get().author != fresh(case).assignee


@pytest.mark.parametrize(
    "typed",
    [
        {"text": "Dear {{customer.name}}"},
        {"text": "long " * 12_000},
        {"text": "Seen", "mode": "note"},
        {"text": "", "mode": "forward", "to": COURIER},
    ],
    ids=["placeholder", "long", "note", "bare forward"],
)
def test_a_second_submit_sends_nothing_and_leaves_no_draft(case, agent, typed):
    submit = partial(write, case, agent, seen_message=case.messages.get().pk, **typed)
    submit()

    with pytest.raises(Refused, match="already been sent"):
        submit()
    assert (case.messages.count(), case.drafts.count()) == (2, 0)


def test_submits_at_once_send_one_reply(transactional_db, case, agent):
    at_once(*[partial(write, case, agent, seen_message=case.messages.get().pk)] * 4)

    assert (case.messages.count(), case.drafts.count()) == (2, 0)


def test_a_draft_read_twice_is_sent_once(case, agent):
    first, second = draft(case, agent), draft(case, agent)
    send_draft(first)

    with pytest.raises(Refused, match="already been sent"):
        send_draft(second)


def test_a_forward_carries_the_conversation_but_no_note_and_starts_its_own_thread(case, agent):
    write(case, agent, "A secret note", mode="note")

    forward = write(case, agent, "Can you trace it?", mode="forward", to=COURIER)

    assert "Where is my card?" in forward.text
    assert "secret" not in forward.text
    assert (forward.parents, fresh(case).status) == ([], "open")


@pytest.mark.parametrize("address", [ANN.upper(), "ann@work.example"])
def test_a_forward_cannot_be_copied_to_the_customer(case, agent, address):
    Contact.objects.create(customer=case.customer, kind="email", value="ann@work.example")

    with pytest.raises(Refused, match="use Reply"):
        write(case, agent, mode="forward", to=COURIER, cc=address)


@pytest.mark.parametrize("fields", [{}, {"Reply_To": ANN}, {"From": "boss@courier.example"}])
def test_nothing_of_a_third_party_or_a_note_reaches_the_customer(case, agent, fields):
    forward = write(case, agent, "A secret question", mode="forward", to=COURIER)
    assert take_in(secret_answer(forward.message_id, **fields)) == case
    note = draft(case, agent, "A secret note", mode="note")
    attach_files(note, [SimpleUploadedFile("secret.txt", b"secret")])
    send_draft(note)

    assert_for_ann_alone(write(case, agent))


def test_an_answer_fetched_before_the_forward_of_another_program_is_kept_from_the_customer(case, agent):
    take_in(secret_answer("forward@x", References="<a@x> <forward@x>"))
    take_in(letter("forward@x", answers="a@x", From=HELP, To=COURIER), is_sent=True)

    assert_for_ann_alone(write(case, agent))


def test_someone_elses_case_merged_in_is_kept_from_the_customer(case, agent):
    merge_cases(take_in(secret_answer("unknown@x")).pk, into_id=case.pk, by=agent)

    assert_for_ann_alone(write(case, agent))


def test_a_third_party_stays_one_after_a_split(agent):
    case = arrive("first@x")
    arrive("a@x", answers="first@x")
    take_in(letter("forward@x", answers="a@x", From=HELP, To=COURIER), is_sent=True)
    take_in(secret_answer("forward@x"))

    split = split_case(case.pk, message_id=case.messages.get(message_id="a@x").pk, by=agent)

    assert split.messages.filter(with_third_party=True).count() == 2


def test_a_third_partys_answer_opens_the_case_without_starting_its_clock(case, agent):
    mark_sent(write(case, agent).pk)

    case = take_in(secret_answer(write(case, agent, mode="forward", to=COURIER).message_id))

    assert (case.status, case.due_at) == ("open", None)


def test_a_first_message_that_bounced_can_be_written_again(agent):
    where = {"queue": Queue.triage(), "mailbox": Mailbox.objects.get()}
    case = start_case(to=ANN, customer=None, subject="Your order", by=agent, **where)
    first = write(case, agent)
    mark_sent(first.pk)
    take_in(bounce_of(first.message_id))

    again = write(case, agent, to=BOB)

    assert (again.subject, arrive("b@x", answers=again.message_id, From=BOB)) == ("Your order", case)


def test_one_reply_to_many_is_personal_and_goes_once(case, agent):
    answer = partial(reply_as_one_of_many, case.pk, text="Sorry, {{customer.first_name}}.", close=False, by=agent)
    answer()

    with pytest.raises(Refused, match="already has"):
        answer()
    assert case.messages.get(is_bulk=True).reply == "Sorry, Ann."


def test_answering_confirms_the_label_once(labelled, agent):
    write(labelled, agent)
    write(labelled, agent, "One more thing")

    assert list(Decision.objects.values_list("label__name", "how")) == [("Card", "answered")]


def test_correcting_a_label_is_a_decision(labelled, agent):
    relabel_case(labelled.pk, label=Label.objects.create(name="Fraud"), by=agent)
    write(labelled, agent)

    assert list(Decision.objects.values_list("label__name", "how")) == [("Fraud", "chosen")]


@pytest.mark.parametrize("deed", ["close", "spam", "reply to many", "note", "forward", "move and answer"])
def test_other_work_confirms_no_label(labelled, agent, deed):
    {
        "close": lambda: close_case(labelled.pk, by=agent),
        "spam": lambda: close_case(labelled.pk, by=agent, as_spam=True),
        "reply to many": lambda: reply_as_one_of_many(labelled.pk, text="Sorry", close=True, by=agent),
        "note": lambda: write(labelled, agent, mode="note"),
        "forward": lambda: write(labelled, agent, mode="forward", to=COURIER),
        "move and answer": lambda: (move_case(labelled.pk, queue=Queue.triage(), by=agent), write(labelled, agent)),
    }[deed]()

    assert not Decision.objects.exists()
