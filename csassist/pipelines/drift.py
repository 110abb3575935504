"""Whether recent cases depart clearly from the rows that the version in service was tested on."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.utils import timezone

from csassist.actions.versions import record_drift
from csassist.ml.insights.shares import Share
from csassist.models import AuditEntry, Case, Family, Label, ModelVersion, Prediction, Site
from csassist.queries.datasets.texts import newest_decisions
from csassist.queries.reports import choices_of

RECENT = timedelta(days=7)
MOST_CASES = 2000


def watch_for_drift() -> None:
    site = Site.get()
    for version in ModelVersion.objects.filter(in_service=True, family__in=[Family.MAIL, Family.SCENARIOS]):
        record_drift(version, list(_findings(version, site)))


def _findings(version: ModelVersion, site: Site) -> Iterator[str]:
    recent, held = _recent_predictions(version), version.figures_at(site.precision_of(version.family))
    if not recent or not held.get("rows"):
        return
    sure = [prediction for prediction in recent if not prediction.abstained]
    now, then = Share(1 - len(sure) / len(recent), len(recent)), Share(1 - held["routed"], held["rows"])
    if now.clearly_above(then):
        yield f"It was unsure of {_compared(now, then)}."
    successors = Label.successors() if version.family == Family.MAIL else {}
    guessed = {each.case_id: successors.get(each.ranking[0][0], each.ranking[0][0]) for each in recent}
    if sure and held["routed"]:
        now = Share(_corrected(version, {each.case_id: guessed[each.case_id] for each in sure}) / len(sure), len(sure))
        then = Share(1 - held["routed_accuracy"], round(held["routed"] * held["rows"]))
        if now.clearly_above(then):
            yield f"Where it was sure, agents corrected it in {_compared(now, then)}."
    guesses, tested = Counter(guessed.values()), Counter[int]()
    for key, counts in version.report.get("labels", {}).items():
        tested[successors.get(int(key), int(key))] += sum(right + wrong for right, wrong, _ in counts["bins"])
    for pk, choice in choices_of(version.family).in_bulk(tested).items():
        now, then = Share(guesses[pk] / len(recent), len(recent)), Share(tested[pk] / held["rows"], held["rows"])
        if now.clearly_above(then) or then.clearly_above(now):
            yield f"“{choice}” was its first guess for {_compared(now, then)}."


def _recent_predictions(version: ModelVersion) -> list[Prediction]:
    """One a case. Older cases are left out: those that are scored again are mostly the ones that it was unsure of."""
    changed = AuditEntry.objects.filter(subject_type="site", action=f"precision.{version.family}").order_by("pk").last()
    since = max(filter(None, [timezone.now() - RECENT, version.served_at, changed.at if changed else None]))
    predictions = version.predictions.filter(case__opened_at__gte=since).exclude(case__status=Case.Status.SPAM)
    newest: dict[int | None, Prediction] = {}
    for prediction in predictions.order_by("-pk")[:MOST_CASES]:
        newest.setdefault(prediction.case_id, prediction)
    return [prediction for prediction in newest.values() if prediction.ranking]


def _corrected(version: ModelVersion, guessed: Mapping[int | None, int]) -> int:
    decisions = newest_decisions(Family(version.family), "case").filter(case__in=guessed)
    return sum((each.label_id or each.scenario_id) not in (None, guessed[each.case_id]) for each in decisions)


def _compared(now: Share, then: Share) -> str:
    return f"{now.value:.0%} of {now.cases:,} recent cases, against {then.value:.0%} in testing"
