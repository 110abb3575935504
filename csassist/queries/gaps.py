"""Cases that found no scenario, and their groups."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from csassist import access
from csassist.models import Case, Decision, Family, Gap, GapCase, Prediction, User
from csassist.queries.datasets.texts import customer_messages

LOOKS_BACK = timedelta(days=30)
EXAMPLES = 5


class OpenGap(NamedTuple):
    gap: Gap
    cases: list[Case]

    @property
    def examples(self) -> list[tuple[Case, str]]:
        """The most typical cases, each with what its customer first wrote."""
        messages = customer_messages().filter(case__in=self.cases[:EXAMPLES]).order_by("-at", "-pk")
        first = dict(messages.values_list("case", "reply"))
        return [(case, " ".join(first[case.pk].split())[:300]) for case in self.cases if case.pk in first]


def recent_cases() -> QuerySet[Case]:
    recent = Case.objects.filter(updated_at__gt=timezone.now() - LOOKS_BACK, merged_into=None)
    return recent.exclude(status=Case.Status.SPAM).order_by("-pk")


def cases_without_a_scenario() -> QuerySet[Case]:
    """The model abstained, no agent chose one, and no manager has dismissed them. None is sensitive."""
    about_it = {"case": OuterRef("pk"), "family": Family.SCENARIOS}
    abstained = Subquery(Prediction.objects.filter(**about_it).order_by("-pk").values("abstained")[:1])
    undecided = recent_cases().filter(~Exists(Decision.objects.filter(**about_it)))
    undecided = undecided.filter(label__cleared_teams=None, guarded_as__cleared_teams=None)
    return undecided.alias(abstained=abstained).filter(abstained=True).exclude(in_gap__gap__is_dismissed=True)


def open_gaps(user: User) -> list[OpenGap]:
    """The largest first, each with its most typical cases first."""
    # A gap's words come from all its cases, and one may have turned sensitive since they were grouped.
    hidden = GapCase.objects.exclude(case__in=access.visible_cases(user)).values("gap")
    members = GapCase.objects.filter(gap__is_dismissed=False).exclude(gap__in=hidden)
    cases: dict[Gap, list[Case]] = {}
    for member in members.select_related("gap", "case"):
        cases.setdefault(member.gap, []).append(member.case)
    return sorted(map(OpenGap._make, cases.items()), key=lambda each: (-len(each.cases), each.gap.pk))
