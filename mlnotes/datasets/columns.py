"""What one column of a user's table holds: numbers, categories, or something to ask about."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd

from mlnotes.arrays import Vector
from mlnotes.datasets.dataset import listed, to_text
from mlnotes.spreadsheets.files import MERGED, UNCALCULATED
from mlnotes.spreadsheets.numerals import MONEY, Numeral, marks_shown, read_numeral

MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "?", "\\n"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
# Among numbers these are gaps too. Among words they are categories, as in "garage: none".
MISSING_NUMBER = MISSING | {"none", "missing", "unknown", "-", "--", "–", "—", ".", ".."}
TRUTH = {"true": Numeral(1, 1), "false": Numeral(0, 0)}
NO_NUMBER = Numeral(np.nan, np.nan)
MAX_CATEGORIES = 100

NO_VALUE = {
    MERGED: "is merged with the cell to its left in {}. Unmerge them, and fill in each.",
    UNCALCULATED: "has formulas with no stored value in {}. Recalculate and save the workbook.",
}
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"\d+[-/.]\d+[-/.]\d+|\d:\d\d|^\d{{4}}-\d\d$|\b{MONTH}[ -]\d|\d[ -]{MONTH}\b", re.IGNORECASE
)
# Categories such as "1. Male", "2-Medium", "3rd" and "18-25", unlike the amounts "12 kg" and "<5".
NUMBERED_LABEL = r"\(?\d\d? ?[-.):=_]\W*[^\W\d]|\d+(st|nd|rd|th)\b|\d+ ?(-|–|to) ?\d+"
NEARLY_A_NUMBER = re.compile(rf"^(?!{NUMBERED_LABEL})(\W*\d|.*\d[.,]\d|.*\d{{3}})")


class Column:
    """A column's cells. Each different one is read once, and `codes` says which is in each row."""

    def __init__(self, cells: pd.Series, is_category: bool, is_target: bool) -> None:
        self.name, self.cells = str(cells.name), cells
        self.is_category, self.is_target = is_category, is_target
        self.notes: list[str] = []
        stored = cells.dtype.kind in "iufb" and not is_category and not np.isinf(cells).any()
        self.codes, different = np.full(len(cells), -1), []  # -1 is a gap, or a stored number
        if not stored:
            self.codes, different = pd.factorize(cells.to_numpy(object))
        self.texts = [*map(to_text, different), ""]
        self.numerals = [*map(_numeral, different, self.texts), None]
        if {text.casefold() for text in self.texts} - MISSING_NUMBER <= set(TRUTH):
            self.numerals = [TRUTH.get(text.casefold()) for text in self.texts]
        if stored:
            self.point = self.comma = cells.to_numpy(float, na_value=np.nan)
        else:
            readings = np.array([(numeral or NO_NUMBER)[:2] for numeral in self.numerals])
            self.point, self.comma = readings[self.codes].T
        self.is_number = ~np.isnan(np.fmax(self.point, self.comma))
        self.marks = marks_shown(self.numerals)
        others = {text for text, numeral in zip(self.texts, self.numerals) if not numeral}
        self.words = {text for text in others if text.casefold() not in MISSING_NUMBER}

    def rough_numbers(self, usual: set[str]) -> Vector:
        """The likelier reading of each cell, or nan, for checks that come before any question."""
        return self.comma if (self.marks or usual) == {","} else self.point

    def values(self, decimal: str | None, usual: set[str], separator: str, trusted: bool) -> Vector:
        """Floats with nan for a gap, or text with "" for a gap.

        `decimal` is the mark that the user named, and `usual` has those that the table proves.
        """
        for stand_in, problem in NO_VALUE.items():
            if stand_in in self.texts:
                rows = listed(self.cells.index[self.holds({stand_in})])
                raise ValueError(f"{problem.format(f'row {rows}')} {self.ways_out(None)}")
        if self.is_category or self.words or not self.is_number.any():
            return self._categories()
        mark = self._decimal_mark(decimal, usual, separator)
        values, other = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        grouped = np.abs(values) > np.abs(other)  # read as thousands, but could be decimals
        if grouped.any() and not trusted and (values[~grouped] % 1 > 0).any():
            rest, thousands = np.abs(values[~grouped & (values != 0)]), np.abs(values[grouped])
            if thousands.min() > 3 * np.nanmax(rest) or thousands.max() > 300 * np.nanmin(rest):
                raise ValueError(
                    f"has decimals with {mark!r}, so {self.show(grouped)} could be a slip. "
                    f"Correct the cells, or if they are thousands, pass trust=[{self.name!r}]."
                )
        return values

    def _decimal_mark(self, decimal: str | None, usual: set[str], separator: str) -> str:
        is_money = MONEY.search(" ".join([self.name, *self._units()]))  # rarely has three decimals
        commas = self.is_number & np.isnan(self.point)
        points = self.is_number & np.isnan(self.comma)
        if len(self.marks) == 2:
            raise ValueError(
                f"mixes decimal commas, in {self.show(commas)}, with decimal points, "
                f"in {self.show(points)}. Use one of them throughout."
            )
        if decimal and self.marks - {decimal}:
            raise ValueError(
                f"cannot be read with decimal={decimal!r}: {self.show(commas | points)}."
            )
        doubtful = np.abs(self.point - self.comma) > 0
        if decimal or self.marks or not doubtful.any():
            return decimal or max(self.marks, default=".")
        example = to_text(self.cells.iloc[doubtful.argmax()])
        ordinary = separator == "," and "," not in usual and "." in example
        mark = "." if ordinary else "".join(usual)
        values = self.point if mark == "." else self.comma
        if len(mark) != 1 or not _blends_in(values, doubtful) or (is_money and mark in example):
            raise ValueError(
                f"is ambiguous: {self.show(doubtful)} could have decimals or thousands. "
                'Name the decimal mark: decimal="." or decimal=",".'
            )
        if not ordinary:
            meaning = values[doubtful.argmax()]
            self.notes.append(
                f"{self.name}: read {example} as {meaning:g}, as other columns suggest."
            )
        return mark

    def _units(self) -> set[str]:
        examples = {n.unit: text for n, text in zip(self.numerals, self.texts) if n}
        units = set(examples)
        if len(units - {""}) > 1 or {"%", ""} <= units:
            each = [self.show(self.holds({text}), 1) for text in examples.values()]
            raise ValueError(f"mixes units: {listed(each)}. Use one unit throughout.")
        if "%" in units:
            self.notes.append(f"{self.name}: percentages are read as fractions, so 50% is 0.5.")
        return units

    def _categories(self) -> Vector:
        labels = {text: text for text in self.texts}
        if not self.is_category:
            counts = Counter(np.array(self.texts, object)[self.codes].tolist())
            counts = Counter({t: n for t, n in counts.items() if t.casefold() not in MISSING})
            usual = {_plain(text): text for text, _ in reversed(counts.most_common())}
            self._check_words(len(usual), counts.total())
            labels = {text: usual[_plain(text)] for text in counts}
            if merged := [f"{a!r} as {b!r}" for a, b in labels.items() if a != b]:
                self.notes.append(f"{self.name}: read {listed(merged)}.")
        if max(map(len, labels)) > 200:
            raise ValueError(f"holds long texts, not categories. {self.ways_out(None)}")
        return np.array([labels.get(text, "") for text in self.texts])[self.codes]

    def _check_words(self, different: int, filled: int) -> None:
        """Refuse to take dates, names, or numbers with a slip among them, for categories."""
        if not filled:
            raise ValueError(f"has no values. {self.ways_out(None)}")
        is_word = self.holds(self.words)
        if self.is_number.any():
            raise ValueError(
                f"mixes text, in {self.show(is_word)}, with numbers, as in "
                f"{self.show(self.is_number, 1)}. Correct the cells, or leave such rows out with "
                f"ignore_rows=. {self.ways_out()}"
            )
        for pattern, kind in (DATE, "dates or times"), (NEARLY_A_NUMBER, "numbers inside text"):
            if self.holds({w for w in self.words if pattern.search(w[:200])})[is_word].mean() > 0.5:
                raise ValueError(
                    f"holds {kind}: {self.show(is_word, 2)}. "
                    f"Turn them into plain numbers. {self.ways_out()}"
                )
        if different > MAX_CATEGORIES or different > max(10, filled / 2):
            raise ValueError(
                f"has {different} different texts in {filled} rows, like names or free text. "
                + self.ways_out()
            )

    def holds(self, texts: set[str]) -> Vector:
        return np.array([text in texts for text in self.texts])[self.codes]

    def ways_out(self, keep: str | None = "categories") -> str:
        """How to go on without the column, or with it, by the option called `keep`."""
        ways = [] if self.is_target else [f"leave the column out with ignore=[{self.name!r}]"]
        if keep:
            ways.append(f"keep it as it is with {keep}=[{self.name!r}]")
        return f"You can {', or '.join(ways or ['choose another target'])}."

    def show(self, chosen: Vector, most: int = 3) -> str:
        """The first few chosen cells, each with its row."""
        cells = self.cells[chosen]
        shown = [f"{to_text(cell)[:40]!r} (row {at})" for at, cell in cells.iloc[:most].items()]
        return ", ".join(shown) + (f" and {len(cells) - most} more" * (len(cells) > most > 1))


def _numeral(cell: object, text: str) -> Numeral | None:
    """A number that is stored as one has the same value with either decimal mark."""
    numeral = read_numeral(text)
    if numeral and not isinstance(cell, str):
        return Numeral(numeral.with_point, numeral.with_point)
    return numeral


def _plain(label: str) -> str:
    """What two spellings of one category have in common."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def _blends_in(values: Vector, doubtful: Vector) -> bool:
    """Whether the doubtful values match the others in size: a misreading is 1,000 times off."""
    others = np.abs(values[~doubtful & (np.abs(values) > 0)])
    ratio = float(np.median(np.abs(values[doubtful])) / np.median(others)) if others.size else 1
    return 1 / 30 < ratio < 30
