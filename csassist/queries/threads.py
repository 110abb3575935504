"""Which case a mail continues. Only Message-IDs join mail: a subject never does."""

from collections.abc import Sequence
from dataclasses import dataclass

from csassist.models import Message, ThreadLink

# An id that a mass mailing shares with thousands of answers must not make each one slower than the last.
MOST_RELATIVES = 200


@dataclass(frozen=True)
class Relatives:
    parent: Message | None
    others: list[Message]
    """Answers that came before the mail itself, and answers to the same unknown mail."""


def find_relatives(message: Message, ours: set[str]) -> Relatives:
    own_key = ThreadLink.key_of(message.message_id) if message.message_id else None
    parent_keys = [ThreadLink.key_of(message_id) for message_id in message.parents]
    keys = [*parent_keys, *filter(None, [own_key])]
    links = ThreadLink.objects.filter(key__in=keys).select_related("message").defer("message__text", "message__reply")
    found: Sequence[ThreadLink] = list(links.order_by("-is_own", "-pk")[:MOST_RELATIVES]) if keys else []

    def shares_a_person(other: Message) -> bool:
        return bool((_far_side(message) & _party(other) | _far_side(other) & _party(message)) - ours)

    def is_open_to_strangers(other: Message) -> bool:
        # Mail sent from another program may be a newsletter, whose readers must not end up in one case.
        is_from_outside = other.direction == Message.Direction.IN and other.sender_email not in ours
        return is_from_outside or bool(other.delivery) or message.kind != Message.Kind.HUMAN

    parents = [
        link
        for link in found
        if link.is_own and link.key != own_key and (shares_a_person(link.message) or is_open_to_strangers(link.message))
    ]
    parents.sort(key=lambda link: (parent_keys.index(link.key), not shares_a_person(link.message)))
    others = [
        link.message
        for link in found
        if not link.is_own and (link.key == own_key or not parents) and shares_a_person(link.message)
    ]
    return Relatives(parents[0].message if parents else None, others)


def _far_side(message: Message) -> set[str]:
    """Recipients of incoming mail are left out, as they include aliases of ours."""
    if message.direction == Message.Direction.IN:
        return {message.sender_email} - {""}
    may_be_newsletter = not (message.parents or message.delivery)  # Its case is its first reader's alone.
    return {*(message.to[:1] if may_be_newsletter else message.to), *message.cc}


def _party(message: Message) -> set[str]:
    return message.addresses if message.direction == Message.Direction.IN else _far_side(message)
