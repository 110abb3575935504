"""The generic CTI push API, as Zammad takes it and sipgate.io sends it."""

from collections.abc import Mapping
from typing import Any, Literal

from csassist.connectors.telephony import CallEvent
from csassist.errors import Refused

MAX_LENGTH = 200
MAX_USERS = 100
KINDS: dict[str, Literal["ring", "answer", "hangup"]] = {"newcall": "ring", "answer": "answer", "hangup": "hangup"}
OUTCOMES = {"normalClearing": "answered", "cancel": "abandoned"}


def read_cti_event(fields: Mapping[str, Any]) -> CallEvent | None:
    """Each field holds a value or a list of them. An event that says nothing of the call's state gives None."""

    def values(*names: str) -> list[str]:
        found = [fields.get(name) for name in names]
        flat = [item for value in found for item in (value if isinstance(value, list) else [value])]
        texts = [" ".join(str(item).split()) for item in flat if isinstance(item, str | int)]
        if any(len(text) > MAX_LENGTH or not text.isprintable() for text in texts):
            raise Refused(f"{names[0]} must be at most {MAX_LENGTH} printable characters.")
        return list(filter(None, texts))

    def first(*names: str) -> str:
        return next(iter(values(*names)), "")

    event, call_id, direction = first("event"), first("callId", "call_id"), first("direction").lower() or "in"
    if not event or not call_id:
        raise Refused("A call event needs `event` and `callId`.")
    if direction not in ("in", "out"):
        raise Refused(f"direction is {direction!r}, and must be 'in' or 'out'.")
    if event.lower() not in KINDS:
        return None
    cause = first("cause")
    users = tuple(values("answeringNumber", "user", "user[]", "userId", "userId[]", "caller"))[:MAX_USERS]
    is_voicemail = "voicemail" in map(str.lower, users)
    return CallEvent(
        kind=KINDS[event.lower()],
        call_id=call_id,
        is_outgoing=direction == "out",
        number=first("to" if direction == "out" else "from"),
        queue=first("queue", "to") if direction == "in" else "",
        users=users,
        outcome="voicemail" if is_voicemail else OUTCOMES.get(cause, cause),
    )
