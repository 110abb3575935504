"""Columns of unknown type stay text, but in one spelling, so that saving a file again does not change them."""

import re
from decimal import Decimal

import polars as pl

from csassist.connectors.tables.dates import parse_moment
from csassist.connectors.tables.numbers import plain_digits
from csassist.connectors.tables.readings import DATE_ORDER, DECIMAL, Parser
from csassist.connectors.tables.spelling import Spelling

# A plus or a leading zero marks a telephone number or an id, and three points an IP address.
NUMBER = r"^[-−]?(0|[1-9][0-9]*)([, '’][0-9]+)*([.][0-9]+){0,2}(,[0-9]+)?([eE][+-][0-9]{1,2})?$"
DATE = r"^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d?[- ]\w{3,9}[- ]\d{2,4})([T, ]|$)"
TRUTH = r"(?i)^(true|false)$"


def _number(cell: str, spelling: Spelling) -> str | None:
    if not re.match(NUMBER, cell):
        return None
    digits = format(Decimal(plain_digits(cell, spelling)), "f")
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def _date(cell: str, spelling: Spelling) -> str | None:
    return str(parse_moment(cell, spelling)).removesuffix(" 00:00:00") if re.match(DATE, cell) else None


def _truth(cell: str, spelling: Spelling) -> str | None:
    return cell.lower() if re.match(TRUTH, cell) else None


PARSERS = {
    DATE: Parser(_date, pl.String(), DATE_ORDER),
    NUMBER: Parser(_number, pl.String(), DECIMAL),
    TRUTH: Parser(_truth, pl.String(), DECIMAL),
}


def attribute_parser(cells: pl.Series) -> Parser | None:
    """The one for what most of the cells look like, if any."""
    for pattern, parser in PARSERS.items():
        if cells.str.contains(pattern).sum() > cells.count() / 2:
            return parser
    return None
