"""What one column of a user's table holds: numbers, categories, or something to ask about."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from mlnotes.arrays import Vector
from mlnotes.datasets.dataset import listed
from mlnotes.datasets.grid import Cell, to_text
from mlnotes.datasets.numerals import Numeral, read_numeral

MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "?", "\\n"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
# Among numbers these are gaps too. Among words they are categories, as in "garage: none".
MISSING_NUMBER = MISSING | {"none", "missing", "unknown", "-", "--", "–", "—", ".", ".."}
TRUTH = {"true": Numeral(1, 1), "false": Numeral(0, 0)}
GAP = Numeral(np.nan, np.nan)
MAX_CATEGORIES = 100

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"\d+[-/.]\d+[-/.]\d+|\d:\d\d|^\d{{4}}-\d\d$|\b{MONTH}[ -]\d|\d[ -]{MONTH}\b", re.IGNORECASE
)
NEARLY_A_NUMBER = re.compile(r"^\W*\d|\d[.,]\d|\d{3}")  # 12 kg, <5, about 1.5


class Column:
    """A column's cells, and its numbers if every cell is a number or a gap."""

    def __init__(
        self,
        name: str,
        cells: Sequence[Cell],
        rows: Sequence[Hashable],
        is_category: bool,
        is_target: bool,
    ) -> None:
        self.name, self.cells, self.rows = name, cells, rows
        self.is_category, self.is_target = is_category, is_target
        self.notes: list[str] = []
        self.numbers: Vector | None = None  # (m, 2): with a decimal point, and with a comma
        if is_category:
            return
        filled = [cell for cell in set(cells) if str(cell).casefold() not in MISSING_NUMBER]
        truths = all(str(cell).casefold() in TRUTH for cell in filled)
        read = {c: TRUTH[str(c).casefold()] if truths else read_numeral(c) for c in filled}
        self.words = {cell for cell, numeral in read.items() if numeral is None}
        self.has_numbers = len(self.words) < len(read)
        self.units = {numeral.unit for numeral in read.values() if numeral}
        if self.has_numbers and not self.words:
            self.numbers = np.array([(read.get(cell) or GAP)[:2] for cell in cells], dtype=float)

    def decimal_marks(self) -> set[str]:
        """The decimal marks with which every number here can be read."""
        if self.numbers is None:
            return set()
        unreadable = np.isnan(self.numbers)
        filled = ~unreadable.all(axis=1)
        return {mark for mark, bad in zip(".,", unreadable[filled].T) if not bad.any()}

    def values(self, decimal: str | None, usual: set[str], comma_separated: bool) -> Vector:
        """Floats with nan for a gap, or text with "" for a gap.

        `decimal` is the mark that the user named, and `usual` has those that other columns prove.
        """
        if self.numbers is None:
            return self._categories()
        self._check_units()
        point, comma = self.numbers.T
        marks = self.decimal_marks() & set(decimal or ".,")
        if not marks:
            odd = np.isnan(point) & ~np.isnan(comma), np.isnan(comma) & ~np.isnan(point)
            if decimal:
                wrong = self._show(odd[".,".index(decimal)])
                raise ValueError(f"cannot be read with decimal={decimal!r}: {wrong}.")
            raise ValueError(
                f"mixes decimal commas, in {self._show(odd[0])}, with decimal points, "
                f"in {self._show(odd[1])}. Use one of them throughout."
            )
        if len(marks) == 2 and not np.array_equal(point, comma, equal_nan=True):
            differs = np.abs(point - comma) > 0
            example = to_text(self.cells[differs.argmax()])
            if comma_separated and "," not in usual and "." in example:
                return point  # an ordinary CSV file
            if len(usual) != 1 or not _blends_in(point if "." in usual else comma, differs):
                raise ValueError(
                    f"is ambiguous: {self._show(differs)} could have decimals or thousands. "
                    'Name the decimal mark: decimal="." or decimal=",".'
                )
            marks = usual
            meaning = (point if "." in marks else comma)[differs.argmax()]
            self.notes.append(
                f"{self.name}: read {example} as {meaning:g}, as other columns suggest."
            )
        return point if "." in marks else comma

    def _check_units(self) -> None:
        if len(self.units - {""}) > 1 or {"%", ""} <= self.units:
            units = [numeral and numeral.unit for numeral in map(read_numeral, self.cells)]
            each = [self._show([u == unit for u in units], 1) for unit in sorted(self.units)]
            raise ValueError(f"mixes units: {listed(each)}. Use one unit throughout.")
        if "%" in self.units:
            self.notes.append(f"{self.name}: percentages are read as fractions, so 50% is 0.5.")

    def _categories(self) -> Vector:
        texts = [to_text(cell) for cell in self.cells]
        if self.is_category:
            labels = {text: text for text in texts}
        else:
            self._check_words()
            counts = Counter(text for text in texts if text.casefold() not in MISSING)
            usual = {_plain(text): text for text, _ in reversed(counts.most_common())}
            labels = {text: usual[_plain(text)] for text in counts}
            self._check_count(len(usual), counts.total())
            if merged := [f"{a!r} as {b!r}" for a, b in labels.items() if a != b]:
                self.notes.append(f"{self.name}: read {listed(merged)}.")
        if max(map(len, labels)) > 200:
            raise ValueError(f"holds long texts, not categories. {self._ways_out(False)}")
        return np.array([labels.get(text, "") for text in texts])

    def _check_words(self) -> None:
        """Refuse to take dates, or numbers with a slip among them, for categories."""
        is_word = [cell in self.words for cell in self.cells]
        words = [str(cell) for cell in self.cells if cell in self.words]
        if not words and all(str(cell).casefold() in MISSING for cell in self.cells):
            raise ValueError(f"has no values. {self._ways_out(False)}")
        if self.has_numbers:
            is_number = [read_numeral(cell) is not None for cell in self.cells]
            raise ValueError(
                f"mixes text, in {self._show(is_word)}, with numbers, as in "
                f"{self._show(is_number, 1)}. Correct the cells. {self._ways_out()}"
            )
        for pattern, kind in (DATE, "dates or times"), (NEARLY_A_NUMBER, "numbers inside text"):
            if 2 * sum(bool(pattern.search(word[:200])) for word in words) > len(words):
                raise ValueError(
                    f"holds {kind}: {self._show(is_word, 2)}. "
                    f"Turn them into plain numbers. {self._ways_out()}"
                )

    def _check_count(self, different: int, filled: int) -> None:
        if different > MAX_CATEGORIES or different > max(10, filled / 2):
            raise ValueError(
                f"has {different} different texts in {filled} rows, like names or free text. "
                + self._ways_out()
            )

    def _ways_out(self, as_category: bool = True) -> str:
        ways = [] if self.is_target else [f"leave the column out with ignore=[{self.name!r}]"]
        if as_category:
            ways.append(f"keep it as it is with categories=[{self.name!r}]")
        return f"You can {', or '.join(ways or ['choose another target'])}."

    def _show(self, chosen: Sequence[bool] | Vector, most: int = 3) -> str:
        """The first few chosen cells, each with its row."""
        places = np.flatnonzero(chosen)
        shown = [f"{to_text(self.cells[i])[:40]!r} (row {self.rows[i]})" for i in places[:most]]
        rest = f" and {len(places) - most} more" if len(places) > most > 1 else ""
        return ", ".join(shown) + rest


def _plain(label: str) -> str:
    """What two spellings of one category have in common."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def _blends_in(values: Vector, doubtful: Vector) -> bool:
    """Whether the doubtful values match the others in size: a misreading is 1,000 times off."""
    others = np.abs(values[~doubtful & (np.abs(values) > 0)])
    return not others.size or 1 / 30 < np.median(np.abs(values[doubtful])) / np.median(others) < 30
