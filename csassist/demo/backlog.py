"""The last two days' mail, much of it dealt with, so that the desk opens lived in."""

from datetime import datetime, timedelta
from email.message import EmailMessage
from random import Random

from django.utils import timezone

from csassist import access, placeholders
from csassist.actions.cases import claim_case, close_case
from csassist.actions.filing import Arrival
from csassist.actions.intake import receive_mail
from csassist.actions.offers import offer_cases
from csassist.demo import colleagues, mail
from csassist.demo.letters import letter_about, stray_letter
from csassist.demo.script import DESK, SCENARIOS, WORDING
from csassist.models import Case, Role, User
from csassist.pipelines.desk import score_waiting_cases
from csassist.queries.skills import LEAST_CASES

WORKED, UNTOUCHED = 40, 26


def leave_backlog() -> None:
    random, now = Random(2), timezone.now()
    hours_ago = [random.uniform(4, 48) for _ in range(WORKED)] + [random.uniform(0, 3.5) for _ in range(UNTOUCHED)]
    mails = [mail.new_mail(random, now - timedelta(hours=hours)) for hours in sorted(hours_ago, reverse=True)]
    case_ids = [_file(each) for each in mails]
    for each in random.sample(mails[WORKED:], 3):
        _file(mail.chaser(random, each, _sent_at(each) + (now - _sent_at(each)) / 2))
    unmet = [stray_letter(random, stray) for stray in WORDING["unmet"]]
    strays = [_file(mail.new_mail(random, now - timedelta(hours=random.uniform(4, 48)), letter)) for letter in unmet]
    score_waiting_cases()
    for case_id in strays:
        close_case(case_id, by=User.objects.get(username=Role.MANAGER))
    for case_id, each in zip(case_ids[:WORKED], mails, strict=False):
        case = Case.objects.get(pk=case_id)
        agent = random.choice(list(access.possible_assignees(case).filter(role=Role.AGENT)))
        _work(random, case, each, agent, close=random.random() < 0.7, may_come_back=case_id in case_ids[WORKED - 8 :])
    score_waiting_cases()
    _earn_offers(random, now)


def _earn_offers(random: Random, now: datetime) -> None:
    """Give the visitors' agent a record on a few labels, as nobody is offered a case without one."""
    agent = User.objects.get(username=Role.AGENT)
    mails = {}
    for label in DESK["staff"][Role.AGENT]["best_at"]:
        keys = [key for key, scenario in SCENARIOS.items() if scenario["label"] == label]
        for key in random.choices(keys, k=LEAST_CASES + 2):  # The model may be unsure of some.
            each = mail.new_mail(
                random, now - timedelta(hours=random.uniform(4, 48)), letter_about(random, key, live=False)
            )
            mails[_file(each)] = each
    score_waiting_cases()
    for case in access.visible_cases(agent).filter(pk__in=mails, assignee=None):
        _work(random, case, mails[case.pk], agent, close=True, may_come_back=False)
    User.objects.filter(pk=agent.pk).update(last_seen_at=timezone.now())
    offer_cases(Case.objects.all())


def _work(random: Random, case: Case, first: EmailMessage, agent: User, *, close: bool, may_come_back: bool) -> None:
    """The reply is filed as if found in the Sent folder, since one sent now could not bear its date."""
    claim_case(case.pk, by=agent)
    if case.label is None:
        close_case(case.pk, by=agent)
        return
    text = f"{colleagues.answer_to(case, close=close)}\n\n{agent.signature}"
    text = placeholders.fill(text, agent=agent, customer=case.customer, case=case)
    reply = mail.desk_reply(first, agent.name, text, _sent_at(first) + timedelta(minutes=random.uniform(10, 110)))
    _file(reply)
    if may_come_back and (answer := mail.customer_answer(random, reply, _sent_at(reply) + timedelta(hours=2))):
        _file(answer)
    elif close:
        close_case(case.pk, by=agent)


def _file(message: EmailMessage) -> int:
    receipt = receive_mail(Arrival(message.as_bytes(), origin="The demo"))
    assert receipt.case_id, receipt.reason
    return receipt.case_id


def _sent_at(message: EmailMessage) -> datetime:
    return message["Date"].datetime
