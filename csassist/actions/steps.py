from django.db import transaction

from csassist.actions.calls import announce_call
from csassist.actions.changes import announce
from csassist.errors import Refused
from csassist.models import Call, Case

MOST_TICKS = 2000


@transaction.atomic
def tick_step(about: Case | Call, step: str, *, is_done: bool) -> None:
    """Whoever works on the case or call next sees the same ticks."""
    if not (step.isascii() and step.isalnum() and len(step) <= 40) or about.ticks.count() > MOST_TICKS:
        raise Refused("That step cannot be ticked. Reload the page.")
    about.ticks.filter(step=step).delete()
    if is_done:
        about.ticks.create(step=step)
    if isinstance(about, Case):
        announce(about)
    else:
        announce_call(about)
