"""Numbers that measure nothing: row counters, dates, and codes for a gap."""

import re
from datetime import datetime

import numpy as np

from mlnotes.arrays import Vector

IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?id|index|row|(s[lr]?\W*)?n[or]\.?|#)|.*[a-z](Id|ID)")
YEAR = re.compile(r"year|\byr|jahr|ann[éeo]|año|jaar", re.IGNORECASE)
DATE_FORMATS = ["%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m%d%H%M", "%Y%m%d%H%M%S"]
DATE_FORMATS += ["%Y%m", "%y%m%d", "%d%m%y", "%m%d%y"]
NINES = [10**digits - 1 for digits in range(3, 10)]
LIKE_NINES = [code for n in NINES for code in (n, n - 1, n + 0.9, n + 0.99, n * 8 / 9, n * 7 / 9)]
CODES = [-1, -9, -77, -88, -98, -99, 99, -99.9, 99.9, -99.99, 99.99, -999.25, -32768]
CODES += [*LIKE_NINES, *(-code for code in LIKE_NINES)]


def counts_rows(name: str, values: Vector) -> bool:
    """Whether these whole numbers step too evenly, or repeat too seldom, to be measurements."""
    different = np.unique(values)
    m = len(different)
    if m < max(2, 0.9 * len(values)) or (different != different.round()).any():
        return False
    if IDENTIFIER.fullmatch(name):
        return True
    if YEAR.search(name):
        return False
    steps = np.diff(different)
    slots = np.ptp(different) / np.gcd.reduce(steps.clip(max=2**62).astype(int)) + 1
    in_order = (np.diff(values) >= 0).all() or (np.diff(values) <= 0).all()
    even = (steps == steps.min()).mean()
    if in_order and (even == 1 and m >= (4 if different[-1] <= m else 5) or even > 0.5 and m >= 8):
        return True
    ties_expected = m * (m - 1) / 2 / slots  # among m measurements that crowd into these slots
    return m == len(values) and (ties_expected > 10 or slots == m >= 10)


def are_dates(values: Vector) -> bool:
    """Whether the numbers are dates with the punctuation left out, such as 20240131."""
    sample = np.unique(values[:200])
    if not len(sample) or np.median(sample) < 10_101 or (sample % 1).any():
        return False
    for form in DATE_FORMATS:
        digits = len(datetime(2000, 1, 1).strftime(form))
        share = np.mean([_is_date(f"{value:0{digits}.0f}", form) for value in sample])
        if share > 0.9 and len(sample) >= (2 if digits > 6 else 4 if "Y" in form else 8):
            return True
    return False


def _is_date(text: str, form: str) -> bool:
    try:
        date = datetime.strptime(text, form)
    except ValueError:
        return False
    return 1900 <= date.year < 2100 and date.strftime(form) == text


def gap_codes(values: Vector) -> list[float]:
    """The values such as -999 that look like "not measured", and that do not fit the others."""
    different, counts = np.unique(values, return_counts=True)
    is_code = np.isin(different, CODES)
    others, found = different[~is_code], []
    for code, count in zip(different[is_code].tolist(), counts[is_code]) if len(others) else ():
        distances = np.abs(others - code)
        gap, span = distances.min(), np.ptp(others)
        outside = not others[0] < code < others[-1]
        enough = len(values) - count >= (2 if gap > 20 else 4 if gap > max(2, span) else 12)
        wrong_sign = code < 0 <= others[0] and (len(others) > 2 or gap > 2)
        far = gap > max(20, span / (2 if abs(code) < 999 else 20)) and abs(code) > 10
        typical = counts[~is_code][np.argsort(distances)[:10]].max()
        piled_up = abs(code) >= 99 and count >= 3 + 2 * typical
        if enough and (wrong_sign or far and (outside or code <= -999) or piled_up):
            found.append(code if code % 1 else int(code))
    return found
