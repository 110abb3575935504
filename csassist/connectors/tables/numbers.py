"""Numbers and durations. Each parser raises ValueError for what it cannot read."""

import re

from csassist.connectors.tables.spelling import Spelling

MAX_COUNT = 2**31 - 1
MAX_NUMBER = 1e18

_WHOLE = r"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{2,3}})*[{groups}][0-9]{{3}})"
_NUMBER = {
    way: re.compile(rf"[+-]?{_WHOLE.format(groups=group + ' ’' + chr(39))}(?:[{mark}][0-9]*)?(?:[eE][+-]?[0-9]+)?")
    for way, mark, group in (("point", ".", ","), ("comma", ",", "."))
}
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_UNITS = re.compile(
    r"(?:pt)?"
    + "".join(
        rf"(?:(\d[\d.,]*) ?(?:{unit})\.?,? ?)?"
        for unit in ("d|days?", "h|hrs?|hours?", "m|mins?|minutes?", "s|secs?|seconds?")
    )
)
_UNIT_SECONDS = (86_400, 3600, 60, 1)


def parse_number(cell: str, spelling: Spelling) -> float:
    cell = " ".join(cell.replace("−", "-").split())
    has_comma = spelling.decimal == "comma"
    if not _NUMBER["comma" if has_comma else "point"].fullmatch(cell):
        raise ValueError(cell)
    number = float(re.sub(r"[ ’'.]" if has_comma else r"[ ’',]", "", cell).replace(",", "."))
    if abs(number) > MAX_NUMBER:
        raise ValueError(cell)
    return number


def parse_count(cell: str, spelling: Spelling) -> int:
    number = parse_number(cell, spelling)
    if not (number.is_integer() and 0 <= number <= MAX_COUNT):
        raise ValueError(cell)
    return int(number)


def parse_seconds(cell: str, spelling: Spelling) -> float:
    """Read 90, 1:30, 0:01:30, 1m 30s or PT1M30S."""
    cell = " ".join(cell.lower().split())
    match = _CLOCK.fullmatch(cell) or _UNITS.fullmatch(cell)
    parts = match.groups() if match and any(match.groups()) else (None, None, None, cell)
    if match and match.re is _CLOCK:  # No thousands here, so either mark is decimal.
        amounts = [float((part or "0").replace(",", ".")) for part in parts]
    else:
        amounts = [parse_number(part or "0", spelling) for part in parts]
    seconds = sum(amount * unit for amount, unit in zip(amounts, _UNIT_SECONDS, strict=True))
    if not 0 <= seconds <= MAX_NUMBER:
        raise ValueError(cell)
    return round(seconds, 6)
