"""A customer's recent past."""

from dataclasses import dataclass
from datetime import datetime

from csassist import access
from csassist.models import Call, Case, Customer, User


@dataclass(frozen=True)
class Step:
    at: datetime
    kind: str
    title: str
    detail: str = ""
    case_id: int | None = None


def journey(customer: Customer, user: User, *, length: int, without: Case | Call | None = None) -> list[Step]:
    """Events, calls and the cases that the user may see, newest first."""
    events, calls = customer.events.order_by("-time"), customer.calls.order_by("-started_at")
    cases = access.visible_cases(user).filter(customer=customer, merged_into=None).order_by("-opened_at")
    if isinstance(without, Case):
        cases = cases.exclude(pk=without.pk)
    elif without:
        calls = calls.exclude(pk=without.pk)
    steps = [
        *(Step(e.time, "event", e.event_type, " · ".join(map(str, e.attributes.values()))) for e in events[:length]),
        *(
            Step(call.started_at, "call", "Call", str(call.question or call.outcome))
            for call in calls.select_related("question")[:length]
        ),
        *(Step(case.opened_at, "case", str(case), case.get_status_display(), case.pk) for case in cases[:length]),
    ]
    return sorted(steps, key=lambda step: step.at, reverse=True)[:length]
