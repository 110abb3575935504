"""Recognises the lines with which mail programs introduce earlier mail.

Each look-ahead is bounded in lines and in characters, so asking at every line of a text takes linear time.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from csassist.connectors.mail import phrases

_LONGEST_MARKER = 300
_MOST_HEADER_LINES = 20

_QUOTE_MARK = re.compile(r"\s{0,4}>(?![=\d]|From )")
_RULE = re.compile(r"[-_=*—–─]{4,}")
_FRAME = "-_=*—–─#:： \t\xa0"
_ORIGINAL = re.compile(phrases.ORIGINAL_MESSAGE, re.I)
_FORWARDED = re.compile(phrases.FORWARDED_MESSAGE, re.I)
_REPLY_ABOVE = re.compile(phrases.REPLY_ABOVE, re.I)
_FIELD = re.compile(r"[\s*]{0,8}([^:：*]{1,20})\*?\s?[:：]\*?(.*)")
_FIELD_BY_LABEL = {label: name for name, labels in phrases.FIELD_LABELS.items() for label in labels.split("|")}

_WROTE = re.compile(phrases.WROTE, re.I)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<!\d)\d\d?[./-]\d\d?[./-]\d\d(?!\d)")
_TIME = re.compile(r"(?<![\d.])\d\d?[:.h]\d\d(?![\d.])")
_BRACKETED_ADDRESS = re.compile(r"[<(\[]\s?[^\s<(\[@]++@")
_ENDS_IN_ADDRESS = re.compile(r"@[\w.-]++[\s>)\]]*+[:：]$")
_PROSE = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Yy]our?|[Pp]lease|ich|Ihre?|votre|vous)\s")
_RUN_ON = re.compile(r"(\D+?)\s(?:On|Le|Am|El|Op|Il|Em|Den)\s")


@dataclass(frozen=True)
class Introduction:
    end: int  # the index of the first line after it
    fields: dict[str, str] = field(default_factory=dict)
    is_forward: bool = False
    own_words: str = ""  # what the writer typed on the same line


def is_quoted(line: str) -> bool:
    return bool(_QUOTE_MARK.match(line))


def is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line.strip()))


def next_written(lines: Sequence[str], start: int) -> int:
    """The index of the first line from `start` that is not blank."""
    return next((at for at in range(start, len(lines)) if lines[at].strip()), len(lines))


def is_quoted_from(lines: Sequence[str], start: int) -> bool:
    at = next_written(lines, start)
    return at < len(lines) and is_quoted(lines[at])


def introduction_at(lines: Sequence[str], at: int) -> Introduction | None:
    if not lines[at].strip() or len(lines[at]) > _LONGEST_MARKER:
        return None
    return _banner(lines, at) or _header_block(lines, at) or _attribution(lines, at)


def _banner(lines: Sequence[str], at: int) -> Introduction | None:
    """As in "-----Original Message-----" or "Begin forwarded message:", with any header block under it."""
    line = lines[at].strip()
    title = line.strip(_FRAME)
    if title == line:
        return None
    is_forward = bool(_FORWARDED.fullmatch(title))
    if not (is_forward or _ORIGINAL.fullmatch(title) or _REPLY_ABOVE.search(title)):
        return None
    fields, end = _fields(lines, next_written(lines, at + 1))
    if "from" in fields:
        return Introduction(end, fields, is_forward)
    return Introduction(at + 1, is_forward=is_forward) if is_forward or line[0] in _FRAME else None


def _header_block(lines: Sequence[str], at: int) -> Introduction | None:
    fields, end = _fields(lines, at)
    # "From: Oslo, To: Rome, Date: 3 May" is a journey, not a mail.
    is_mail = "from" in fields and ("subject" in fields or "sent" in fields or "@" in fields["from"])
    return Introduction(end, fields) if is_mail and (len(fields) >= 3 or "sent" in fields) else None


def _fields(lines: Sequence[str], start: int) -> tuple[dict[str, str], int]:
    fields: dict[str, str] = {}
    end, name = start, ""
    for at in range(start, min(start + _MOST_HEADER_LINES, len(lines))):
        found = _FIELD.match(lines[at], 0, _LONGEST_MARKER)
        if found and (labelled := _FIELD_BY_LABEL.get(found[1].strip().lower())):
            if labelled in fields and labelled != "copy":
                break
            name = labelled
            fields[name] = found[2].strip()
            end = at + 1
        elif not fields or at - end >= 2 or ("subject" in fields and not lines[at].strip()):
            break
        elif at == end and name != "subject" and "@" in lines[at]:
            fields[name] += " " + lines[at][:_LONGEST_MARKER].strip()  # a wrapped address
            end = at + 1
    return fields, end


def _attribution(lines: Sequence[str], at: int) -> Introduction | None:
    """As in "On 3 May 2024 at 10:15, Ann <ann@example.com> wrote:", which may be wrapped over three lines."""
    first = sentence = lines[at].strip()
    may_wrap = bool(_YEAR.search(first)) and bool(_TIME.search(first) or len(first) > 50) and first[-1] not in ".?!"
    run_on = _RUN_ON.match(first)
    own_words = run_on[1] if run_on and run_on[1].strip(_FRAME) else ""
    for end in range(at + 1, at + 4):
        if _attributes(sentence[len(own_words) :], lines, end):
            return Introduction(end, own_words=own_words)
        following = lines[end].strip() if may_wrap and end < len(lines) else ""
        if not following or len(following) > _LONGEST_MARKER or following.startswith("> "):
            break
        if _YEAR.search(following) and _TIME.search(following):
            break  # an attribution of its own
        sentence += " " + following
    return None


def _attributes(sentence: str, lines: Sequence[str], end: int) -> bool:
    sentence = sentence.strip("-_ ")
    has_colon = sentence.endswith((":", "："))
    if not (has_colon or _WROTE.fullmatch(sentence.rpartition(" ")[2])) or _PROSE.search(sentence):
        return False
    has_verb, has_year, has_time = (bool(pattern.search(sentence)) for pattern in (_WROTE, _YEAR, _TIME))
    if not has_colon:
        return has_year and has_time
    has_address = bool(_BRACKETED_ADDRESS.search(sentence) or _ENDS_IN_ADDRESS.search(sentence))
    if is_quoted_from(lines, end):
        is_brief = len(sentence) < 60 and ". " not in sentence
        return has_verb + has_address + (has_year or has_time) + (has_verb and is_brief) >= 2
    # With no quote marks to confirm it, everything below would go: ask for more.
    return has_verb + has_address + has_year + has_time >= 3 or (has_verb and has_address)
