"""Bytes to text that is safe to store."""

import re
from encodings.aliases import aliases

import chardet

# Senders name a charset and then use its common superset.
_SUPERSETS = {
    "ascii": "",
    "latin_1": "cp1252",
    "iso8859_9": "cp1254",
    "tis_620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
}
_MAIL_LABELS = {"koi8_u": "koi8_u", "windows_874": "cp874", "windows_31j": "cp932", "iso_8859_8_i": "iso8859_8"}
_UNDECLARED = ["utf-8", "cp1252", "cp1250", "cp1251", "koi8-r", "cp932", "gb18030", "cp949"]
_NOT_CHARSETS = ("_codec", "rot_13", "mbcs")
_SEPARATORS = re.compile(r"[^a-z0-9]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# A closed table, because Python's own look-up would let a sender choose codecs such as punycode or zlib.
_CODECS = {
    _SEPARATORS.sub("", label): _SUPERSETS.get(codec, codec)
    for alias, codec in (aliases | _MAIL_LABELS).items()
    for label in (alias, codec)
    if not codec.endswith(_NOT_CHARSETS)
}


def decode(data: bytes, charset: str = "") -> str:
    codec = _CODECS.get(_SEPARATORS.sub("", charset.lower()))
    if not codec and not data.isascii():
        codec = chardet.detect(data, max_bytes=len(data), include_encodings=_UNDECLARED)["encoding"]
    return _UNSTORABLE.sub("", data.decode(codec or "utf_8", errors="replace"))


def one_line(text: str) -> str:
    """The text without line breaks, control characters or the marks that reverse reading order."""
    return " ".join(_CONTROLS.sub(" ", text).split())
