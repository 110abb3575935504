"""Makes a mail's HTML safe to show."""

import re
from collections.abc import Mapping
from functools import partial
from urllib.parse import unquote

import nh3

from csassist.connectors.mail.html_text import Tag, html_to_text, scan, text_to_html

MAX_TAGS = 50_000
MAX_NESTING = 500
MAX_ATTRIBUTES = 200
MAX_ESCAPES_TIMES_LENGTH = 3 * 10**10

_TAGS = (nh3.ALLOWED_TAGS | {"font", "tfoot", "address", "big"}) - {"area", "map"}
_ATTRIBUTES = {
    "*": {"style", "dir", "lang", "title", "align", "valign", "width", "height", "bgcolor"},
    "a": {"href"},
    "img": {"src", "alt"},
    "font": {"color", "face", "size"},
    "ol": {"start", "type"},
    "table": {"border", "cellpadding", "cellspacing"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_LINK = re.compile(r"https?://|mailto:|tel:", re.I)
_REMOTE_IMAGE = re.compile(r"https?://", re.I)
_EMBEDDED_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,", re.I)
# Every way for CSS to fetch something needs a function or an escape, and only colour functions pass.
_HARMLESS_STYLE = re.compile(
    r"(?:background|border|color|direction|display|float|font|height|letter-spacing|line-height|list-style|margin"
    r"|max-width|min-width|padding|text|vertical-align|white-space|width|word)[a-z-]*+\s*+:"
    r"""(?:(?:rgb|hsl)a?\([\d\s.,%/]*+\)|[\w\s#%.,!'"/-])+""",
    re.I,
)
_VOID = re.compile(r"br|hr|img|meta|link|input|col|area|base|wbr")
_CLOSES_ITSELF = re.compile(r"p|li|t[dhr]|tbody")
_ESCAPE = re.compile("[&\x80-\xbf]")
_ATTRIBUTE = re.compile(r"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")


def safe_html(html: str, inline_images: Mapping[str, str], *, remote_images: bool = False) -> str:
    """HTML that runs nothing, submits nothing and, unless `remote_images` is set, fetches nothing from outside.

    `inline_images` gives the URL for each content id. HTML too intricate to clean quickly is shown as its text.
    """
    tokens = list(scan(html))
    if _has_too_many_escapes(html) or _is_too_intricate([token for token in tokens if isinstance(token, Tag)]):
        return text_to_html(html_to_text(html))
    return nh3.clean(
        # nh3 gets only the tags that were counted, and an unescaped <jane@example.com> stays visible.
        "".join(str(token) if isinstance(token, Tag) else token.replace("<", "&lt;") for token in tokens),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=partial(_safe_value, inline_images=inline_images, remote_images=remote_images),
        url_schemes={"http", "https", "mailto", "tel", "cid", "data"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )


def _safe_value(
    _tag: str, attribute: str, value: str, *, inline_images: Mapping[str, str], remote_images: bool
) -> str | None:
    value = value.strip()
    match attribute:
        case "href":
            return value if _LINK.match(value) else None
        case "src" if value.lower().startswith("cid:"):
            return inline_images.get(unquote(value[len("cid:") :]))
        case "src":
            return value if _EMBEDDED_IMAGE.match(value) or (remote_images and _REMOTE_IMAGE.match(value)) else None
        case "style":
            return ";".join(filter(_HARMLESS_STYLE.fullmatch, map(str.strip, value.split(";")))) or None
        case _:
            return value


def _has_too_many_escapes(html: str) -> bool:
    """When writing, nh3 searches the rest of the text again at each of these characters."""
    return len(_ESCAPE.findall(html)) * len(html) > MAX_ESCAPES_TIMES_LENGTH


def _is_too_intricate(tags: list[Tag]) -> bool:
    """nh3's parser is quadratic in the nesting and in one tag's attributes. This errs toward too deep."""
    if len(tags) > MAX_TAGS:
        return True
    open_tags: list[str] = []
    for tag in tags:
        if len(open_tags) > MAX_NESTING or len(_ATTRIBUTE.findall(tag.attributes)) > MAX_ATTRIBUTES:
            return True
        if tag.closing or _CLOSES_ITSELF.fullmatch(tag.name):
            _close(open_tags, tag.name)
        if not tag.closing and not _VOID.fullmatch(tag.name):
            open_tags.append(tag.name)
    return False


def _close(open_tags: list[str], name: str) -> None:
    """Closes the innermost tag of this name, unless a tag that needs its own end is open within it."""
    for at in reversed(range(len(open_tags))):
        if open_tags[at] == name:
            del open_tags[at:]
            return
        if not _CLOSES_ITSELF.fullmatch(open_tags[at]):
            return
