"""Stored mail that no person has labelled."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from csassist import access
from csassist.models import Candidate, Case, Decision, Family, Label, User
from csassist.queries.assist import SHOWN, Guess, label_guesses
from csassist.queries.datasets.texts import customer_messages


def unlabelled_cases() -> QuerySet[Case]:
    """History too, but not what was skipped or is in an agent's hands, since a label moves a case."""
    return Case.objects.filter(
        Exists(customer_messages().filter(case=OuterRef("pk"))),
        ~Exists(Decision.objects.filter(case=OuterRef("pk"), family=Family.MAIL)),
        ~Q(status=Case.Status.SPAM) & ~Q(source=Case.Source.PERSON),
        Q(assignee=None) | Q(status=Case.Status.CLOSED),
        merged_into=None,
        candidate__seen_at=None,
    )


def shortlisted_cases() -> QuerySet[Case]:
    return unlabelled_cases().filter(candidate__isnull=False).order_by("candidate__place")


def next_to_label(user: User) -> Case | None:
    """The most useful or, until a worker has found that, the newest."""
    visible = Q(pk__in=access.visible_cases(user))
    return shortlisted_cases().filter(visible).first() or unlabelled_cases().filter(visible).order_by("pk").last()


def guesses_for(case: Case) -> list[Guess[Label]]:
    """The model's or, without one, the labels that people have given most."""
    ranking = dict(Candidate.objects.filter(case=case).values_list("ranking", flat=True).first() or [])
    labels = Label.objects.all()
    found = labels.in_bulk(ranking)
    return (
        [Guess(found[pk], confidence) for pk, confidence in ranking.items() if pk in found]
        or label_guesses(case)
        or [Guess(label) for label in labels.annotate(uses=Count("decisions")).order_by("-uses", "name")[:SHOWN]]
    )


def seen_by(user: User) -> QuerySet[Candidate]:
    """The latest first."""
    return Candidate.objects.filter(seen_by=user).select_related("case", "decision__label").order_by("-seen_at")
