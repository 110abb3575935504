"""HTML to plain text, with quotations marked by ">" as in plain mail.

This scans tags and builds no tree, because HTML tree builders take quadratic time on deep nesting.
"""

import re
from collections.abc import Iterator
from html import escape, unescape
from typing import NamedTuple

MAX_QUOTE_MARKS = 10

_MARKUP = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))|<[!?][^<>]*+>"
    r"|<(?P<unseen>script|style|title)(?=[\s>]).*?(?:</(?P=unseen)\s*+>|(?=<body)|\Z)"
    # A name is followed by a space, so an unescaped <jane@example.com> stays text.
    r"|<(?P<closing>/?)(?P<name>[a-z][\w-]*+(?::[\w-]++)?)"
    r"""(?P<attributes>(?:[\s/](?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)?)(?:>|(?P<unclosed>\Z))""",
    re.I | re.S,
)
_PARAGRAPH = re.compile(r"p|h[1-6]|table|[uod]l")
_BLOCK = re.compile(r"div|tr|li|d[dt]|pre|blockquote|hr|address|section|article|header|footer|center|form|caption")
_INDENT_ONLY = re.compile(r"border: ?none(?!.*border-left)", re.I)
_WORD_LINE = re.compile(r"MsoNormal|MsoPlainText|margin: ?0", re.I)
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
_HUGE_REFERENCE = re.compile(r"&#[0-9]{10,}")


class Tag(NamedTuple):
    name: str
    closing: bool
    attributes: str

    def __str__(self) -> str:
        return f"</{self.name}>" if self.closing else f"<{self.name}{self.attributes}>"


def scan(html: str) -> Iterator[Tag | str]:
    """The tags, and the text between them. Comments, scripts and styles are left out."""
    position = 0
    for found in _MARKUP.finditer(html):
        if found["unclosed"] is not None:
            break
        if found.start() > position:
            yield html[position : found.start()]
        if found["name"]:
            yield Tag(found["name"].lower(), bool(found["closing"]), found["attributes"])
        position = found.end()
    yield html[position:]


def html_to_text(html: str) -> str:
    page = _Page()
    for token in scan(html):
        if isinstance(token, str):
            # unescape raises on a number with thousands of digits.
            page.write(_INVISIBLE.sub("", unescape(_HUGE_REFERENCE.sub(" ", token))))
        else:
            page.follow(token)
    page.end_line()
    return "\n".join(page.lines).strip("\n")


def text_to_html(text: str) -> str:
    return f'<div style="white-space:pre-wrap">{escape(text)}</div>'


class _Page:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.words: list[str] = []
        self.quote_depths = [0]
        self.preformatted = False
        self.spaced_paragraph = True

    def write(self, text: str) -> None:
        *whole_lines, rest = text.split("\n") if self.preformatted else [text]
        for line in whole_lines:
            self.words.append(line)
            self.end_line(even_if_blank=True)
        self.words.append(rest)

    def follow(self, tag: Tag) -> None:
        if tag.name == "br":
            self.end_line(even_if_blank=True)
        elif tag.name in ("td", "th"):
            self.words.append(" ")
        elif _PARAGRAPH.fullmatch(tag.name):
            if not tag.closing:
                # Outlook makes a paragraph of every line.
                self.spaced_paragraph = not _WORD_LINE.search(tag.attributes)
            self.end_line()
            self.end_line(even_if_blank=self.spaced_paragraph)
        elif _BLOCK.fullmatch(tag.name):
            self.end_line()
            self._enter_or_leave(tag)

    def _enter_or_leave(self, tag: Tag) -> None:
        match tag.name, tag.closing:
            case "blockquote", False:
                quotes = not _INDENT_ONLY.search(tag.attributes[:500])
                self.quote_depths.append(self.quote_depths[-1] + quotes)
            case "blockquote", True if len(self.quote_depths) > 1:
                self.quote_depths.pop()
            case "pre", closing:
                self.preformatted = not closing
            case "hr", False:
                self.words.append("_" * 32)
                self.end_line()

    def end_line(self, *, even_if_blank: bool = False) -> None:
        written, self.words = "".join(self.words), []
        line = written.rstrip() if self.preformatted else " ".join(written.split())
        blank_is_wanted = (even_if_blank or "\xa0" in written) and self.lines and self.lines[-1].strip("> ")
        if line or blank_is_wanted:
            self.lines.append(("> " * min(self.quote_depths[-1], MAX_QUOTE_MARKS) + line).rstrip())
