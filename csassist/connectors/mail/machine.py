"""Tells bounces, receipts and automatic replies from mail that needs an agent.

Machine mail is never answered and reopens nothing, so one weak sign is never enough. In particular, web forms
and shops send "Auto-Submitted: auto-generated" and "Precedence: bulk" on mail that is real work.
"""

import re
from dataclasses import dataclass

from csassist.connectors.mail import headers, phrases
from csassist.connectors.mail.charsets import decode, one_line
from csassist.connectors.mail.forwards import has_forward_subject, has_reply_subject
from csassist.connectors.mail.mime import ATTACHED_MAIL_TYPES, Entity, fields_in
from csassist.connectors.mail.records import Address, Kind

MAX_FAILURE_LENGTH = 300

_LONGEST_REPORT = 64 * 1024
_LONGEST_NOTICE = 4_000
_OPENING_LENGTH = 150
_STATUS_TYPES = ("message/delivery-status", "message/global-delivery-status")
_RECEIPT_TYPES = ("message/disposition-notification", "message/global-disposition-notification")
_RETURNED_TYPES = (*ATTACHED_MAIL_TYPES, "text/rfc822-headers", "message/rfc822-headers", "message/global-headers")
_AUTO_REPLY_FIELDS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-autoreply-from", "x-mail-autoreply")

_DAEMON = re.compile(r"mail(?:er)?[-_. ]?daemon|mail delivery (?:sub)?system$", re.I)
_POSTMASTER = re.compile(r"post[-_]?master\b|microsoftexchange", re.I)
_UNATTENDED = re.compile(r"(?:do[-_.]?)?not?[-_.]?reply|bounce", re.I)
_NOT_DELIVERED = re.compile(phrases.NOT_DELIVERED, re.I)
_STILL_TRYING = re.compile(phrases.STILL_TRYING, re.I)
_GIVEN_UP = re.compile(phrases.GIVEN_UP, re.I)
_AUTO_REPLY_SUBJECT = re.compile(rf"\[?({phrases.AUTO_REPLY_SUBJECT})\s?[:：\]]", re.I)
_RECEIPT_SUBJECT = re.compile(rf"(?:{phrases.READ_RECEIPT_SUBJECT})\s?[:：(]", re.I)
_ABSENCE = re.compile(phrases.ABSENCE, re.I)
_SMTP_REFUSAL = re.compile(
    r"(?:(?<![\w.-])(?:[45]\d\d[ -]#?)?[45]\.\d\.\d{1,3}(?![\d.])|(?:^|(?<=[:>] )|(?<=[(\[]))5[05]\d[ :]).*", re.M
)
_RETURNED_SUBJECT = re.compile(r"Subject:.*")
_RETURNED_HEADER = re.compile(r"^(?:Received|Return-Path|Message-ID|DKIM-Signature):", re.I | re.M)


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    failure: str = ""
    original_id: str = ""


def judge(mail: Entity, sender: Address, subject: str, text: str) -> Verdict:
    if report := _report(mail, _RECEIPT_TYPES):
        return Verdict("receipt", original_id=headers.first_id(report.first("original-message-id")))
    if report := _report(mail, _STATUS_TYPES):
        return _delivery_verdict(mail, report, subject, text)
    if _is_free_form_bounce(mail, sender, subject, text):
        return _delivery_verdict(mail, _as_report(_notice(text)), subject, text)
    if _RECEIPT_SUBJECT.match(subject) and (_has_no_return_path(mail) or _is_unattended_answer(mail)):
        return Verdict("receipt")
    return Verdict("auto_reply" if _is_auto_reply(mail, sender, subject, text) else "human")


def _report(mail: Entity, content_types: tuple[str, ...]) -> Entity | None:
    """The machine-readable parts of a standard report, unless a person has merely passed it on."""
    reports = [leaf.content for leaf in mail.leaves() if leaf.content_type in content_types]
    if not reports or not (mail.content_type == "multipart/report" or _is_unattended(mail)):
        return None
    return _as_report(decode(b"\n".join(reports)[:_LONGEST_REPORT]))


def _as_report(text: str) -> Entity:
    return Entity(fields_in(text), "text/plain", {})


def _has_no_return_path(mail: Entity) -> bool:
    return "return-path" in mail.fields and "@" not in mail.first("return-path")


def _is_unattended(mail: Entity) -> bool:
    return _has_no_return_path(mail) or headers.keyword(mail.first("auto-submitted")) not in ("", "no")


def _is_unattended_answer(mail: Entity) -> bool:
    return _is_unattended(mail) and "in-reply-to" in mail.fields


def _speaks_for_someone(mail: Entity, sender: Address) -> bool:
    """A web form gives the customer in Reply-To, and answers no earlier mail."""
    reply_to = headers.first_address(mail.first("reply-to")).email
    is_other = reply_to not in ("", sender.email) and not _UNATTENDED.match(reply_to)
    return is_other and not _POSTMASTER.match(reply_to) and not mail.joined("in-reply-to", "references")


def _is_free_form_bounce(mail: Entity, sender: Address, subject: str, text: str) -> bool:
    if "x-failed-recipients" in mail.fields:
        return True
    if _speaks_for_someone(mail, sender):
        return False
    if _DAEMON.match(sender.email) or _DAEMON.match(sender.name):
        return not _AUTO_REPLY_SUBJECT.match(subject)
    says_so = bool(_NOT_DELIVERED.search(subject)) and not (has_reply_subject(subject) or has_forward_subject(subject))
    if _POSTMASTER.match(sender.email or sender.name):
        return says_so or _has_no_return_path(mail) or _explains_a_failure(mail, text)
    if _has_no_return_path(mail) or mail.parameters.get("report-type", "").lower() == "delivery-status":
        return (says_so and not _AUTO_REPLY_SUBJECT.match(subject)) or _explains_a_failure(mail, text)
    # A shop also writes "could not be delivered", of a parcel, but has no mail to return.
    return bool(_UNATTENDED.match(sender.email) or _is_unattended(mail)) and _explains_a_failure(mail, text)


def _explains_a_failure(mail: Entity, text: str) -> bool:
    notice = _notice(text)
    returns_mail = any(leaf.content_type in _RETURNED_TYPES for leaf in mail.leaves()) or _RETURNED_HEADER.search(text)
    return bool(_NOT_DELIVERED.search(notice) and (returns_mail or _SMTP_REFUSAL.search(notice)))


def _is_auto_reply(mail: Entity, sender: Address, subject: str, text: str) -> bool:
    submitted = headers.keyword(mail.first("auto-submitted"))
    precedence = headers.keyword(mail.first("precedence") or mail.first("x-precedence"))
    if submitted == "no":
        return False
    if submitted == "auto-replied" or precedence == "auto_reply":
        return True
    if any(headers.keyword(mail.first(name)) not in ("", "no", "false") for name in _AUTO_REPLY_FIELDS):
        return True
    if _speaks_for_someone(mail, sender):
        return False
    is_unattended = _is_unattended(mail) or precedence in ("bulk", "junk")
    if prefix := _AUTO_REPLY_SUBJECT.match(subject):
        # People also begin a subject with "Auto:" (about a car) or "Out of office:".
        return is_unattended or "in-reply-to" in mail.fields or not prefix[1].lower().endswith(("auto", "office"))
    if _has_no_return_path(mail) and (has_reply_subject(subject) or "in-reply-to" in mail.fields):
        return True
    # Other help desks mark their agents' answers auto-generated, so the opening words must agree.
    if _is_unattended_answer(mail) and _ABSENCE.search(text[:_OPENING_LENGTH]):
        return True
    return is_unattended and bool(_ABSENCE.search(subject)) and not has_reply_subject(subject)


def _delivery_verdict(mail: Entity, report: Entity, subject: str, text: str) -> Verdict:
    notice, original_id = _notice(text), _returned_id(mail)
    actions = {headers.keyword(action) for action in report.fields.get("action", ())}
    if actions and actions <= {"delivered", "relayed", "expanded", "deliverable"}:
        return Verdict("receipt", original_id=original_id)
    if actions:
        is_delay = actions <= {"delayed", "delivered", "relayed", "expanded"}
    else:
        # The returned mail's own subject may well be "My parcel is delayed".
        words = subject.partition(":")[0] + "\n" + _RETURNED_SUBJECT.sub("", notice)
        is_delay = bool(_STILL_TRYING.search(words)) and not _GIVEN_UP.search(words)
    return Verdict("bounce", "" if is_delay else _reason(report, subject, notice), original_id)


def _notice(text: str) -> str:
    """The server's own words, without the mail that it returns."""
    return _RETURNED_HEADER.split(text[:_LONGEST_NOTICE], maxsplit=1)[0]


def _reason(report: Entity, subject: str, notice: str) -> str:
    diagnostics = [re.sub(r"^[\w-]+;", "", each) for each in report.fields.get("diagnostic-code", ())]
    # With several recipients, a permanent refusal says more than a delay.
    diagnostics.sort(key=lambda diagnostic: not diagnostic.lstrip().startswith("5"))
    status = report.first("status")
    reasons = [*diagnostics, *_SMTP_REFUSAL.findall(notice), status and f"Status {status}", notice, subject]
    return next(filter(None, map(one_line, reasons)), "The message was not delivered.")[:MAX_FAILURE_LENGTH]


def _returned_id(mail: Entity) -> str:
    """Servers return the original as a part of its own, as a text file, or pasted under their notice."""
    leaves = sorted(mail.leaves(), key=lambda leaf: leaf.content_type not in _RETURNED_TYPES)
    copies = (_as_report(decode(leaf.content[:_LONGEST_REPORT])) for leaf in leaves)
    return next(filter(None, (headers.first_id(copy.first("message-id")) for copy in copies)), "")
