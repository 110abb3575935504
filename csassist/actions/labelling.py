"""Labelling stored mail, one case after another."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from csassist import access
from csassist.actions.cases import relabel_case
from csassist.actions.routing import reroute
from csassist.errors import Refused
from csassist.models import AuditEntry, Candidate, Case, Decision, Family, Label, Site, User
from csassist.queries.labelling import seen_by, unlabelled_cases


@transaction.atomic
def answer_candidate(case_id: int, *, label: Label | None, by: User) -> bool:
    """With no label it is skipped, and not offered again. False if someone else got to the case first."""
    Site.lock()
    if not unlabelled_cases().filter(pk=case_id, pk__in=access.visible_cases(by)).exists():
        return False
    if label:
        relabel_case(case_id, label=label, by=by)
    seen = {"seen_at": timezone.now(), "seen_by": by, "decision": _newest_decision(case_id)}
    Candidate.objects.update_or_create(case_id=case_id, defaults=seen)
    return True


@transaction.atomic
def undo_answer(*, by: User) -> None:
    """Take back this person's latest label or skip, and put its case first in line."""
    Site.lock()
    candidate = seen_by(by).first()
    if candidate is None:
        raise Refused("There is nothing to undo.")
    if decision := candidate.decision:
        case = candidate.case
        # What an agent has done with the case since then stands.
        if decision == _newest_decision(case.pk) and not (case.queue_is_fixed or (case.is_active and case.assignee_id)):
            Case.objects.filter(pk=case.pk).update(source="")
            reroute(Case.objects.filter(pk=case.pk))
            AuditEntry.record("case.unlabelled", case, by=by)
        decision.delete()
    Candidate.objects.filter(seen_at=None, place=0).update(place=1)
    Candidate.objects.filter(pk=candidate.pk).update(seen_at=None, seen_by=None, place=0)


@transaction.atomic
def replace_candidates(candidates: Sequence[Candidate]) -> None:
    Site.lock()
    Candidate.objects.filter(seen_at=None).delete()
    still = set(unlabelled_cases().filter(pk__in=[each.pk for each in candidates]).values_list("pk", flat=True))
    Candidate.objects.bulk_create(each for each in candidates if each.pk in still)


def _newest_decision(case_id: int) -> Decision | None:
    return Decision.objects.filter(case=case_id, family=Family.MAIL).order_by("pk").last()
