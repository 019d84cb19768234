"""A grade sheet: the table that an LMS gives out, and takes back with the grades filled in."""

import re
from dataclasses import dataclass

from mlnotes.grading.tables import CsvTable


@dataclass(frozen=True, eq=False)
class SheetRow:
    """One student's row. `id` is the LMS's, and `aliases` are logins, addresses and other ids.

    `names` has each cell that may hold the student's name, with the likeliest first.
    """

    cells: list[str]
    id: str
    names: list[str]
    aliases: list[str]
    group: str = ""

    def __str__(self) -> str:
        return f"{self.names[0]} ({self.id})"


@dataclass(frozen=True)
class GradeColumn:
    """One assignment's column. `maximum` is None if `maximum_text` is not clearly a number."""

    title: str
    index: int
    maximum: float | None
    maximum_text: str = ""

    def __str__(self) -> str:
        return self.title


@dataclass(frozen=True)
class GradeSheet:
    """Each of the `rows` shares its cells with `table`, so filling one in changes the table."""

    lms: str
    table: CsvTable
    rows: list[SheetRow]
    columns: list[GradeColumn]


def plain_heading(cell: str) -> str:
    """A heading's words in small letters, without its punctuation."""
    return " ".join(re.findall(r"[^\W_]+", cell.casefold()))
