"""A case's response clock. It runs in business hours from the oldest unanswered message, and pauses in a snooze.

These change the case in memory; the action that calls them saves it.
"""

from datetime import datetime

from csassist.business_hours import BusinessHours
from csassist.models import Case, Queue


def start(case: Case, at: datetime) -> None:
    case.unanswered_since = min(at, case.unanswered_since or at)


def stop(case: Case) -> None:
    case.unanswered_since = case.paused_at = None
    case.paused_seconds = 0


def pause(case: Case, at: datetime) -> None:
    if case.unanswered_since and not case.paused_at:
        case.paused_at = at


def resume(case: Case, at: datetime, hours: BusinessHours) -> None:
    if case.paused_at:
        case.paused_seconds += hours.seconds_between(case.paused_at, max(at, case.paused_at))
        case.paused_at = None


def set_deadline(case: Case, queue: Queue, hours: BusinessHours) -> None:
    if case.unanswered_since and not case.paused_at and queue.target_hours:
        case.due_at = hours.add(case.unanswered_since, queue.target_hours * 3600 + case.paused_seconds)
    else:
        case.due_at = None
