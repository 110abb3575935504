"""Phone systems' messages, each turned into the same kind of call event."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CallEvent:
    kind: Literal["ring", "answer", "hangup"]
    call_id: str
    is_outgoing: bool = False
    number: str = ""
    """The customer's, as the phone system spells it."""
    queue: str = ""
    users: tuple[str, ...] = ()
    """Names or extensions: whose phones ring, or who answered."""
    outcome: str = ""
    """How a hang-up ended the call, or "voicemail" if that is what answered."""
