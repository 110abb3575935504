"""A manager's word on something that may be mislabelled. It changes what is learnt next, and moves no case."""

from typing import Literal

from django.db import transaction

from csassist.errors import Refused
from csassist.models import AuditEntry, Decision, Family, Site, Suspect, User
from csassist.queries.suspects import reviews

Outcome = Literal["relabel", "keep", "remove"]


@transaction.atomic
def settle_suspect(suspect: Suspect, outcome: Outcome, *, by: User) -> None:
    Site.lock()
    if suspect not in [review.suspect for review in reviews(suspect.version, by)]:
        raise Refused("That one has been dealt with already. Reload the page to see what is left.")
    source = suspect.source
    source.suspects.update(is_settled=True)
    AuditEntry.record(f"suspect.{outcome}", source, by=by, given=str(suspect.given))
    if outcome == "keep":
        return
    answer = "label_id" if suspect.version.family == Family.MAIL else "scenario_id"
    setattr(source, answer, suspect.guess_id if outcome == "relabel" else None)
    if isinstance(source, Decision):
        # The newest decision counts, so the agent's stays on record. One with no answer teaches nothing.
        source.pk, source.by, source.how = None, by, Decision.How.CHOSEN
        source.save(force_insert=True)
    elif outcome == "relabel":
        source.save(update_fields=[answer])
    else:
        source.delete()
