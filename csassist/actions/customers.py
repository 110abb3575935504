import json
import uuid
from datetime import datetime
from typing import Any

from csassist.connectors.text import storable
from csassist.errors import Refused
from csassist.models import Contact, Customer, Event

MAX_EVENT_BYTES = 32 * 1024


def customer_at(email: str, name: str = "") -> Customer | None:
    """The customer with this address, made if there is none."""
    if not email:
        return None
    if known := Customer.objects.filter(contacts__value=email).order_by("pk").first():
        return known
    customer = Customer.objects.create(name=name[:300] or email)
    Contact.objects.create(customer=customer, kind=Contact.Kind.EMAIL, value=email)
    return customer


def record_event(
    external_id: str, event_type: str, *, at: datetime, properties: dict[str, Any], message_id: str | None
) -> None:
    attributes = {
        storable(name): storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in properties.items()
        if value not in (None, "")
    }
    if len(json.dumps(attributes)) > MAX_EVENT_BYTES:
        raise Refused(f"An event's properties can take at most {MAX_EVENT_BYTES // 1024} KB.")
    if not 1970 < at.year < 3000:
        raise Refused(f"The year {at.year} cannot be an event's time.")
    key = uuid.uuid5(uuid.NAMESPACE_URL, f"csassist:event:{message_id}") if message_id else uuid.uuid4()
    customer, _ = Customer.objects.get_or_create(external_id=external_id)
    event = Event(customer=customer, time=at, event_type=event_type, attributes=attributes, key=key)
    Event.objects.bulk_create([event], ignore_conflicts=True)
