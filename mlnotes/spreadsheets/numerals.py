"""Numbers as people write them: 1,234.5 and 1.234,5 and $1 200 and (30) and 12%."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

PLAIN_SIGNS = str.maketrans("−–－．，０１２３４５６７８９", "---.,0123456789")
CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|INR|AUD|CAD|CNY|Rs\.?|kr\.?|zł"
MONEY = re.compile(rf"(?<![A-Za-z])({CURRENCY})(?![A-Za-z])")
NUMERAL = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>%|{CURRENCY})? ?(?P<late_sign>-?)"
    rf"(?P<digits>[\d.,](?:[\d.,'’ ]*[\d.])?(?:[eE][-+]?\d+)?) ?(?P<after>%|{CURRENCY})?"
)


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


def read_numeral(cell: str) -> Numeral | None:
    """The text as a number, or None if it is not one."""
    text = " ".join(cell.translate(PLAIN_SIGNS).split())
    if text.endswith(")") and text.count("(") == 1:  # an accountant's minus: (30), $(30)
        text = "-" + text.replace("(", "")[:-1]
    match = NUMERAL.fullmatch(text)
    if not match or (match["sign"] and match["late_sign"]) or (match["before"] and match["after"]):
        return None
    unit = match["before"] or match["after"] or ""
    divisor = (100 if unit == "%" else 1) * (-1 if "-" in match.group("sign", "late_sign") else 1)
    point, comma = _value(match["digits"], ".") / divisor, _value(match["digits"], ",") / divisor
    return Numeral(point, comma, unit) if math.isfinite(point) or math.isfinite(comma) else None


def _value(digits: str, decimal: str) -> float:
    match = DIGITS[decimal].fullmatch(digits)
    if not match:
        return math.nan
    return float(digits.replace(match["gap"] or " ", "").replace(",", "."))


def marks_shown(numerals: Iterable[Numeral | None]) -> set[str]:
    """The decimal marks that these prove: 1.5 proves the point, while 1.500 and 15 prove none."""
    one_way = (n for n in numerals if n and math.isnan(n.with_point + n.with_comma))
    return {"," if math.isnan(numeral.with_point) else "." for numeral in one_way}
