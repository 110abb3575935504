"""Finds what is new in a reply. When in doubt it keeps text: an agent must never miss a customer's words."""

import re
from collections.abc import Sequence

from csassist.connectors.mail import phrases
from csassist.connectors.mail.quoting import introduction_at, is_quoted, is_quoted_from, is_rule, next_written

MAX_SEARCHED_LENGTH = 1_000_000

_MOST_SIGNATURE_LINES = 10
_LONGEST_SIGNATURE_LINE = 80

_ANSWERS_BELOW = re.compile(phrases.ANSWERS_BELOW, re.I)
_SENT_FROM = re.compile(rf"(?:{phrases.SENT_FROM})[^,.?!<]{{0,50}}(?:<https?:\S+>)?\.?", re.I)
_DEVICE = re.compile(phrases.DEVICE, re.I)
_LIST_FOOTER = re.compile(phrases.LIST_FOOTER, re.I)
_STILL_TALKING = re.compile(r"\?(?:\s|$)|^p\.?\s?s\b|\b(?:I|my|not)\s", re.I)


def newest_reply(text: str) -> str:
    """The text without the earlier mail that it quotes and without its signature; all of it if nothing else is left."""
    if len(text) > MAX_SEARCHED_LENGTH:
        return text
    return _tidied(_without_footers(_own_lines(text.split("\n")))) or text.strip()


def _own_lines(lines: Sequence[str]) -> list[str]:
    own: list[str] = []
    in_history = False
    at = 0
    while at < len(lines):
        if is_quoted(lines[at]):
            end = next((later for later in range(at, len(lines)) if not is_quoted(lines[later])), len(lines))
            in_history = in_history or _opens_with_introduction(lines[at:end][:6])
            # A quotation that nothing introduces may be the writer's own, such as a pasted error.
            if not in_history and (next_written(lines, end) < len(lines) or _ends_with_colon(own)):
                own += lines[at:end]
            at = end
        elif (introduction := introduction_at(lines, at)) and not (in_history and _may_be_answer(lines, at)):
            own.append(introduction.own_words)
            if introduction.is_forward:
                return [*own, *lines[at:]]
            if not is_quoted_from(lines, introduction.end):
                # Unmarked history runs to the end, and answers typed into it cannot be told from it.
                return [*own, *lines[at:]] if _ANSWERS_BELOW.search("\n".join(own)) else own
            in_history, at = True, introduction.end
        else:
            own.append(lines[at])
            at += 1
    return own


def _may_be_answer(lines: Sequence[str], at: int) -> bool:
    """Between two quotes, "The courier wrote:" is more likely the customer's line than their program's."""
    return "@" not in lines[at] and is_quoted_from(lines, at + 1)


def _opens_with_introduction(quote: Sequence[str]) -> bool:
    unmarked = [line.lstrip("> \ufeff") for line in quote if line.strip("> ")]
    return bool(unmarked) and introduction_at([*unmarked, ">"], 0) is not None


def _ends_with_colon(lines: Sequence[str]) -> bool:
    return next((line.rstrip() for line in reversed(lines) if line.strip()), "").endswith(":")


def _without_footers(lines: list[str]) -> list[str]:
    written = [at for at, line in enumerate(lines) if line.strip()]
    tail = written[1:][-_MOST_SIGNATURE_LINES - 1 :]
    for position, at in enumerate(tail):
        if _opens_footer(lines[at].strip(), [lines[below].strip() for below in tail[position + 1 :]]):
            return lines[:at]
    return lines


def _opens_footer(line: str, below: Sequence[str]) -> bool:
    if line == "--" or is_rule(line):
        if any(_LIST_FOOTER.search(each) for each in below[:2]) or all(map(is_rule, below)):
            return True
        return line == "--" and all(map(_could_be_signature, below))
    return bool(_SENT_FROM.fullmatch(line) and _DEVICE.search(line)) and all(map(is_rule, below))


def _could_be_signature(line: str) -> bool:
    return (len(line) <= _LONGEST_SIGNATURE_LINE or "://" in line) and not _STILL_TALKING.search(line)


def _tidied(lines: Sequence[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
