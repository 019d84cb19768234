"""Numbers as people write them: 1,234.5 and 1.234,5 and $1 200 and (30) and 12%."""

import math
import re
from typing import NamedTuple

from mlnotes.datasets.grid import Cell


class Numeral(NamedTuple):
    """What a cell is worth with each decimal mark (nan if it cannot be so read), and its unit."""

    with_point: float
    with_comma: float
    unit: str = ""


def _digits(decimal: str, thousands: str) -> re.Pattern[str]:
    """Digits in groups of three (or two, as in India), then decimals, then an exponent."""
    whole = rf"\d*|[1-9]\d{{0,2}}(?P<gap>[{thousands} '’])(?:\d{{2,3}}(?P=gap))*\d{{3}}"
    return re.compile(rf"(?=[{decimal}]?\d)(?:{whole})(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?")


DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}
WHOLE = re.compile(r"-?\d{1,15}")
DECIMAL = re.compile(r"-?\d{1,15}\.(\d{1,2}|\d{4,})")  # three decimals could be thousands
UNIT = r"%|[A-Z]{0,2}\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|INR|AUD|CAD|CNY|Rs\.?|kr\.?|zł"
NUMERAL = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{UNIT})? ?(?P<late_sign>-?)"
    rf"(?P<digits>[\d.,](?:[\d.,'’ ]*[\d.])?(?:[eE][-+]?\d+)?) ?(?P<after>{UNIT})?"
)


def read_numeral(cell: Cell) -> Numeral | None:
    """The cell as a number, or None if it is not one."""
    if not isinstance(cell, str) or WHOLE.fullmatch(cell):
        return Numeral(float(cell), float(cell))
    if DECIMAL.fullmatch(cell):
        return Numeral(float(cell), math.nan)
    text = cell.replace("−", "-").replace("–", "-")
    if text.endswith(")") and text.count("(") == 1:  # an accountant's minus: (30), $(30)
        text = "-" + text.replace("(", "")[:-1]
    match = NUMERAL.fullmatch(text)
    if not match or (match["sign"] and match["late_sign"]) or (match["before"] and match["after"]):
        return None
    unit = match["before"] or match["after"] or ""
    divisor = (100 if unit == "%" else 1) * (-1 if "-" in match.group("sign", "late_sign") else 1)
    with_point, with_comma = (_value(match["digits"], mark) / divisor for mark in ".,")
    if math.isfinite(with_point) or math.isfinite(with_comma):
        return Numeral(with_point, with_comma, unit)
    return None


def _value(digits: str, decimal: str) -> float:
    match = DIGITS[decimal].fullmatch(digits)
    if not match:
        return math.nan
    if match["gap"]:
        digits = digits.replace(match["gap"], "")
    return float(digits.replace(",", "."))
