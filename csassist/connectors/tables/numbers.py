"""Numbers and durations. Each parser raises ValueError for what it cannot read."""

import re

from csassist.connectors.tables.spelling import Spelling

MAX_COUNT = 2**31 - 1
MAX_NUMBER = 1e18

_NUMBER = {
    "point": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([, '’]\d{2,3})*[, '’]\d{3})(\.\d*)?([eE][+-]?\d+)?"),
    "comma": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([. '’]\d{2,3})*[. '’]\d{3})(,\d*)?([eE][+-]?\d+)?"),
}
_UNITS = {"d|days?": 86_400, "h|hrs?|hours?": 3600, "m|mins?|minutes?": 60, "s|secs?|seconds?": 1}
# Both have a group for each unit.
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_WITH_UNITS = re.compile("(?:pt)?" + "".join(rf"(?:(\d[\d.,]*) ?(?:{unit})\.?,? ?)?" for unit in _UNITS))


def plain_digits(cell: str, spelling: Spelling) -> str:
    """The number with a decimal point, and nothing between its thousands."""
    cell = " ".join(cell.replace("−", "-").split())
    has_comma = spelling.decimal == "comma"
    if not _NUMBER["comma" if has_comma else "point"].fullmatch(cell):
        raise ValueError(cell)
    return re.sub(r"[ ’'.]" if has_comma else r"[ ’',]", "", cell).replace(",", ".")


def parse_number(cell: str, spelling: Spelling) -> float:
    number = float(plain_digits(cell, spelling))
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
    if clock := _CLOCK.fullmatch(cell):  # No thousands here, so either mark is decimal.
        amounts = [float(part.replace(",", ".")) for part in clock.groups("0")]
    elif (units := _WITH_UNITS.fullmatch(cell)) and any(units.groups()):
        amounts = [parse_number(part, spelling) for part in units.groups("0")]
    else:
        amounts = [0, 0, 0, parse_number(cell, spelling)]
    seconds = sum(amount * unit for amount, unit in zip(amounts, _UNITS.values(), strict=True))
    if not 0 <= seconds <= MAX_NUMBER:
        raise ValueError(cell)
    return round(seconds, 6)
