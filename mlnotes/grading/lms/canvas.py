"""Read the names that Canvas gives to files. Some can be read in more than one way.

An assignment's file is NAME_[LATE_]USER_UPLOAD_FILE, and a quiz's NAMEUSER_question_N_UPLOAD_FILE.
A name may end in a number, as a group's often does, and the student's FILE may start with one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from statistics import median

from mlnotes.grading.lms.sheets import GradeColumn, GradeSheet, SheetRow, plain_heading
from mlnotes.grading.names import likeness
from mlnotes.grading.tables import Table, number

ANON = "anon_"
GROUPS = ("team", "group")  # nobody's whole name, whatever a course has on record
NUMBER = r"[1-9][0-9]{0,17}"
LETTER = r"(?>[^\0-\x7f] ?|[\w'-])"  # marks too; the space stands for an invisible joiner
NAME = rf"(?:(?!_\d+_(?!question_)){LETTER})*?"  # Canvas takes any _NUMBER_ out of a name
UPLOAD = rf"_(?:(?P<upload>{NUMBER})_.+|text\.html|link\.html)"
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<id>{ANON}[A-Za-z0-9]{{5}}){UPLOAD}")
QUIZ = re.compile(rf"({NAME})({NUMBER})_question_\d+_({NUMBER})_.+")
AFTER_NAME = re.compile(rf"_(?P<late>LATE_|late_)?(?P<id>{NUMBER}){UPLOAD}")
ANY_NAME = re.compile(rf"{LETTER}*")
ASSIGNMENT_HEADING = re.compile(r".*\(\d+\)", re.DOTALL)  # "Title (id)"


@dataclass(frozen=True, slots=True)
class ParsedName:
    """One way to read a file's name. Canvas numbers every upload, in the order that they came."""

    name: str
    id: str
    upload: int
    late: bool = False
    quiz: bool = False

    @property
    def plausible(self) -> bool:
        """Any Canvas has more uploads than users. A text entry has no upload."""
        return not 0 < self.upload <= int(self.id)


def readings(file: str) -> list[ParsedName]:
    """Every reading, from the shortest name to the longest; none if Canvas did not name it."""
    if match := ANONYMOUS.fullmatch(file):
        return [_reading("", match)]
    if "_question_" in file and (match := QUIZ.fullmatch(file)):
        name, digits, upload = match.groups()
        cuts = (cut for cut, digit in enumerate(digits) if digit != "0")
        return [
            ParsedName(name + digits[:cut], digits[cut:], int(upload), quiz=True) for cut in cuts
        ]
    found: list[ParsedName] = []
    for mark in re.finditer("_", file[:300]):
        name = file[: mark.start()]
        if found and (found[-1].late or name != f"{found[-1].name}_{found[-1].id}"):
            break
        if (match := AFTER_NAME.fullmatch(file, mark.start())) and ANY_NAME.fullmatch(name):
            found.append(_reading(name, match))
    return found


def _reading(name: str, match: re.Match[str]) -> ParsedName:
    return ParsedName(name, match["id"], int(match["upload"] or 0), bool(match["late"]))


def likeliest(files: Collection[str], known: Mapping[str, str]) -> dict[str, ParsedName]:
    """A reading for each file that has any, by the whole batch and the `known` names by id.

    This files the work. Whose cell it goes in is decided by `export`, which has the class list.
    """
    options = {file: found for file in files if (found := readings(file))}
    sure = [found[0] for found in options.values() if len(found) == 1]
    names = {**known, **{reading.id: reading.name for reading in sure}}
    sizes = [len(str(reading.upload)) for reading in sure if reading.upload]
    usual_size = median(sizes) if sizes else 0
    uploads = Counter(reading.upload for found in options.values() for reading in found)
    stems = Counter(
        name for name, _ in {(found[0].name, found[0].id) for found in options.values()}
    )

    def belongs(reading: ParsedName) -> int:
        """1 if its id is known under its name, and -1 if under another."""
        if reading.id not in names or reading.name in GROUPS:
            return 0
        return 1 if likeness(reading.name, names[reading.id]) == 2 else -1

    def evidence(reading: ParsedName, first: ParsedName) -> tuple[object, ...]:
        if reading.quiz:
            return (belongs(reading) == 1,)
        numbered = len(first.id) < 4 and (stems[first.name] > 1 or len(stems) == 1)  # team_14
        return (
            belongs(reading) == 1,
            not reading.upload or uploads[reading.upload] == 1,
            -abs(len(str(reading.upload)) - usual_size) if usual_size and reading.upload else 0,
            reading is first or reading.plausible,
            belongs(reading) != -1 or reading is not first,
            reading is not first and numbered,
        )

    chosen = {
        file: max(found, key=lambda reading: evidence(reading, found[0])) if found[1:] else found[0]
        for file, found in options.items()
    }
    sharing = defaultdict(set)
    for reading in chosen.values():
        sharing[reading.id].add(reading.name)
    for file, reading in chosen.items():  # "team2" with 4101 must not be filed under user 24101
        label = reading.name + reading.id
        shared = len(sharing[reading.id]) > 1 and belongs(reading) != 1
        if reading.quiz and (shared or label in known or belongs(reading) == -1):
            chosen[file] = replace(reading, id=label)
    return chosen


def read_gradebook(table: Table) -> GradeSheet | None:
    """The table as an export of Canvas's gradebook, or None if it is not one."""
    for start, row in enumerate(table.rows):
        header = [plain_heading(cell) for cell in row]
        names = [i for i, h in enumerate(header) if h in ("student", "lastname", "firstname")]
        if names and "id" in header:
            del table.rows[:start]  # Canvas wants the header first
            break
    else:
        return None
    titles, *body = table.rows
    id_column = header.index("id")
    aliases = [i for i, h in enumerate(header) if h.startswith("sis ") or h == "integration id"]
    rows = [
        SheetRow(
            cells,
            _plain_id(cells[id_column]),
            names=[", ".join(cells[i] for i in names)],
            aliases=[cells[i] for i in aliases],
        )
        for cells in body
        if cells[id_column].strip()
    ]
    no_maxima = [""] * len(header)
    maxima = next((row for row in body if "points possible" in map(plain_heading, row)), no_maxima)
    assignments = [
        i
        for i, title in enumerate(titles)
        if ASSIGNMENT_HEADING.fullmatch(title.strip()) and "read only" not in maxima[i]
    ]
    numbers = [row[i] for row in body for i in assignments]
    columns = [
        GradeColumn(titles[i].strip(), i, number(maxima[i], numbers), maxima[i].strip())
        for i in assignments
    ]
    return GradeSheet("canvas", table, rows, columns)


def _plain_id(cell: str) -> str:
    """An id without the decimals or the thousands separators that a spreadsheet may give it."""
    return re.sub(r"[\s,.']", "", re.sub(r"[.,]00?$", "", cell.strip()))
