"""Merging and retiring labels. Neither needs a training, and neither loses an example."""

from django.db import transaction

from csassist.actions.configuration import save_setting
from csassist.errors import Refused
from csassist.models import AuditEntry, Case, Label, User


@transaction.atomic
def merge_label(label: Label, *, into: Label, by: User) -> int:
    """Count the waiting cases that moved. The old label stays, retired, so that its name still leads somewhere."""
    if label == into or into.is_retired:
        raise Refused("Choose another label, which is in use, to merge this one into.")
    if label.cleared_teams.exists() and set(label.cleared_teams.all()) != set(into.cleared_teams.all()):
        raise Refused(f"{label} is sensitive. Give {into} the same cleared teams first.")

    def merge() -> Label:
        for related in (label.examples, label.decisions, label.cases, label.rules):
            related.update(label=into)
        Case.objects.filter(guarded_as=label).update(guarded_as=into)
        Label.with_retired.filter(merged_into=label).update(merged_into=into)
        into.scenarios.add(*label.scenarios.all())
        label.cleared_teams.clear()
        label.merged_into = into
        return _retired(label)

    AuditEntry.record("label.merged", label, by=by, into=into.name)
    return save_setting(merge, by=by)


def retire_label(label: Label, *, by: User) -> int:
    """Its examples rest with it, and come back if it does."""
    if rules := ", ".join(map(str, label.rules.all())):
        raise Refused(f"These rules give the label {label}: {rules}. Change them first.")
    return save_setting(lambda: _retired(label), by=by)


def revive_label(label: Label, *, by: User) -> int:
    def revive() -> Label:
        label.is_retired, label.merged_into = False, None
        label.save()
        return label

    return save_setting(revive, by=by)


def _retired(label: Label) -> Label:
    label.is_retired = True
    label.save()
    return label
