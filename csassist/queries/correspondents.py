"""Who really wrote a mail, when a web form or a colleague passed it on."""

import re

from csassist.connectors.mail.records import Address, Mail
from csassist.models import Site, User

# A desk whose own address is at one of these shares its domain with strangers, not with colleagues.
PUBLIC_MAIL = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|icloud|me|gmx|web|proton|protonmail|mail|yandex"
    r"|zoho|fastmail|qq|163|naver|orange|t-online)(\.com?)?\.[a-z]+"
)


def real_sender(mail: Mail, site: Site, ours: set[str]) -> Address:
    if mail.kind != "human":
        return mail.sender
    first_writer = mail.forwarded.sender if mail.forwarded else None
    if first_writer and first_writer.email not in {"", *ours} and _is_from_staff(mail, site, ours):
        return first_writer
    if mail.reply_to and mail.reply_to.email not in {"", mail.sender.email, *ours}:
        return mail.reply_to
    return mail.sender


def _is_from_staff(mail: Mail, site: Site, ours: set[str]) -> bool:
    desks = ours or ({mail.to[0].email} if len(mail.to) == 1 else set())
    domains = {_domain(entry) for entry in site.staff_domains.lower().split()} or {
        domain for domain in map(_domain, desks) if not PUBLIC_MAIL.fullmatch(domain)
    }
    email = mail.sender.email
    return bool(email) and (_domain(email) in domains or User.objects.filter(email__iexact=email).exists())


def _domain(address: str) -> str:
    return address.rpartition("@")[2]
