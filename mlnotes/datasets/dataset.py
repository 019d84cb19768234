"""A table of examples, as every loader returns it."""

import difflib
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mlnotes.arrays import Matrix, Vector


class Dataset:
    """Examples to learn from: the features `X`, the target `y`, and every column by its name.

    `X` is (m, n) floats with no column of ones, and its columns are `feature_names`.
    `data["size"]` is one column, of numbers or text; `data.columns("size", "age")` is a matrix.
    `notes` says what was done to the table on its way here.
    """

    def __init__(
        self,
        name: str,
        table: Mapping[str, Vector],
        feature_names: Iterable[str],
        target_name: str,
        notes: Iterable[str] = (),
    ) -> None:
        self._table = table
        self.name = name
        self.column_names = list(table)
        self.feature_names = list(feature_names)
        self.target_name = target_name
        self.notes = list(notes)
        self.X = self.columns(*self.feature_names)
        self.y = self[target_name]

    def __getitem__(self, name: str) -> Vector:
        """A copy of one column, of shape (m,)."""
        if not isinstance(name, str):
            raise TypeError(
                f"Expected one column's name, not {name!r}. The features are .X and the target "
                "is .y; for several columns use .columns('a', 'b')."
            )
        if name not in self._table:
            raise KeyError(no_such_column(name, self.column_names))
        return self._table[name].copy()

    def columns(self, *names: str) -> Matrix:
        """These columns of numbers side by side, of shape (m, len(names))."""
        if not names or not all(isinstance(name, str) for name in names):
            raise TypeError(
                "Give the names one by one: .columns('a', 'b'), or .columns(*names) for a list."
            )
        columns = [self[name] for name in names]
        for name, column in zip(names, columns):
            if column.dtype.kind == "U":
                raise ValueError(
                    f"{name!r} holds text, and a matrix holds numbers. "
                    f"Take it with [{name!r}] and turn it into one-hot columns."
                )
        return np.stack(columns, axis=1, dtype=float)

    def __contains__(self, name: object) -> bool:
        return name in self.column_names

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        target = self.target_name
        if self.y.dtype.kind != "f":
            target += f" ({listed(np.unique(self.y).tolist())})"
        used = {*self.feature_names, self.target_name}
        others = [name for name in self.column_names if name not in used]
        lines = [f"X {self.X.shape}: {listed(self.feature_names)}", f"y {self.y.shape}: {target}"]
        if others:
            lines.append(f"Other columns: {listed(others)}")
        wrap = textwrap.TextWrapper(88, initial_indent="  ", subsequent_indent="    ").fill
        return "\n".join([f"{self.name}: {len(self)} examples", *map(wrap, lines + self.notes)])


def listed(items: Sequence[object], most: int = 10) -> str:
    """The items with commas between them, cut short if there are many."""
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest


def no_such_column(name: str, names: Sequence[str]) -> str:
    """What to tell someone who asked for a column that is not among `names`."""
    close = difflib.get_close_matches(name, names, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return f"There is no column {name!r}.{guess} The columns are: {listed(names, 30)}."


def to_text(cell: object) -> str:
    """The cell as its owner would write it: 3 rather than 3.0, and with tidy spaces."""
    text = str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
    if not text.isascii():
        text = re.sub("[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def folded(name: object) -> str:
    """What is left of a name when letter case and spacing do not count."""
    return to_text(name).casefold()
