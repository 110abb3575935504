"""Placeholders in solution texts and replies, such as {{customer.first_name}}."""

import re

from csassist.models import Case, Customer, User

PLACEHOLDER = re.compile(r"\{\{ *((?:customer|agent|case)\.[^{}\n]{1,200}?) *\}\}", re.IGNORECASE)
HELP = (
    "Placeholders: {{customer.name}}, {{customer.first_name}}, {{customer.id}}, {{agent.name}}, {{agent.first_name}}, "
    "{{case.id}}, {{case.subject}}, and any imported customer column, such as {{customer.plan}}."
)


def fill(text: str, *, agent: User, customer: Customer | None, case: Case | None = None) -> str:
    """A placeholder with no known value stays as it is, for the agent to fill in."""
    values = _names("agent", str(agent))
    if customer:
        known = {name: value for name, value in customer.attributes.items() if value is not None}
        values |= {f"customer.{name.lower()}": str(value) for name, value in known.items()}
        values |= _names("customer", "" if "@" in customer.name else customer.name)
        values["customer.id"] = customer.external_id or ""
    if case:
        values |= {"case.id": str(case.pk), "case.subject": case.subject}
    return PLACEHOLDER.sub(lambda found: values.get(found[1].lower()) or found[0], text)


def _names(who: str, name: str) -> dict[str, str]:
    given = name.partition(",")[2] or name  # Directories write "Berg, Anna".
    return {f"{who}.name": name, f"{who}.first_name": next(iter(given.split()), "")}
