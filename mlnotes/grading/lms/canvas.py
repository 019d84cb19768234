"""Canvas: how it names a downloaded submission, and its gradebook's CSV.

An assignment's file is NAME_[LATE_]USER_UPLOAD_FILE, and a quiz's NAMEUSER_question_N_UPLOAD_FILE.
NAME may end in a number, as a group's often does, and the student's FILE may start with one. So
team_14_4107_880004_hw.ipynb can be parsed in two ways: as user 14's, or as user 4107's.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from statistics import median

from mlnotes.grading.lms.sheets import GradeColumn, GradeSheet, SheetRow, plain_heading
from mlnotes.grading.names import WHOLE_NAME, likeness
from mlnotes.grading.tables import CsvTable, number

GROUP_WORDS = ("team", "group")  # never a person's whole name, whatever a course has on record
NUMBER = r"[1-9][0-9]{0,17}"
# Any character outside ASCII can be in a name. An invisible joiner after one has become a space.
LETTER = r"(?>[^\0-\x7f] ?|[\w'-])"
QUIZ_NAME = rf"(?:(?!_\d+_(?!question_)){LETTER})*?"  # Canvas takes any _NUMBER_ out of it
UPLOAD = rf"_(?:(?P<upload>{NUMBER})_.+|text\.html|link\.html)"
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]{{5}}){UPLOAD}")
QUIZ = re.compile(rf"({QUIZ_NAME})({NUMBER})_question_\d+_({NUMBER})_.+")
AFTER_NAME = re.compile(rf"_(?P<late>LATE_|late_)?(?P<id>{NUMBER}){UPLOAD}")
ANY_NAME = re.compile(rf"{LETTER}*")
ASSIGNMENT_HEADING = re.compile(r".*\(\d+\)", re.DOTALL)  # "Title (id)"


@dataclass(frozen=True, slots=True)
class ParsedName:
    """One way to parse a file's name. Canvas numbers every upload, in the order that they came."""

    name: str
    id: str
    upload: int
    late: bool = False
    quiz: bool = False

    @property
    def plausible(self) -> bool:
        """Every Canvas site has more uploads than users. An answer typed in has no upload."""
        return not 0 < self.upload <= int(self.id)


def parse_name(file: str) -> list[ParsedName]:
    """Every way to parse a file's name, shortest NAME first; none if Canvas did not name it."""
    if match := ANONYMOUS.fullmatch(file):
        return [_parsed("", match)]
    if "_question_" in file and (match := QUIZ.fullmatch(file)):
        name, digits, upload = match.groups()
        cuts = (cut for cut, digit in enumerate(digits) if digit != "0")
        return [ParsedName(name + digits[:at], digits[at:], int(upload), quiz=True) for at in cuts]
    found: list[ParsedName] = []
    for underscore in re.finditer("_", file[:300]):
        name = file[: underscore.start()]
        if found and (found[-1].late or name != f"{found[-1].name}_{found[-1].id}"):
            break  # a longer NAME can only be the last one with its number added
        if (match := AFTER_NAME.fullmatch(file, len(name))) and ANY_NAME.fullmatch(name):
            found.append(_parsed(name, match))
    return found


def _parsed(name: str, match: re.Match[str]) -> ParsedName:
    return ParsedName(name, match["id"], int(match["upload"] or 0), bool(match["late"]))


def likeliest(files: Collection[str], known: Mapping[str, str]) -> dict[str, ParsedName]:
    """The best way to parse each of Canvas's files, given the others and the `known` names by id.

    This only decides where the work is filed. `export` has the class list, and parses again.
    """
    options = {file: found for file in files if (found := parse_name(file))}
    sure = [found[0] for found in options.values() if len(found) == 1]
    names = {**known, **{parsed.id: parsed.name for parsed in sure}}
    lengths = [len(str(parsed.upload)) for parsed in sure if parsed.upload]
    usual_length = median(lengths) if lengths else 0
    uploads = Counter(parsed.upload for found in options.values() for parsed in found)
    ids_named = Counter(name for name, _ in {(f[0].name, f[0].id) for f in options.values()})

    def name_fits(parsed: ParsedName) -> bool | None:
        """Whether its id is known under its name or under another. None if it is not known."""
        if parsed.id not in names or parsed.name in GROUP_WORDS:
            return None
        return likeness(parsed.name, names[parsed.id]) == WHOLE_NAME

    def evidence(parsed: ParsedName, shortest: ParsedName) -> tuple[object, ...]:
        """What speaks for it, strongest sign first. A tie goes to the shortest NAME."""
        if parsed.quiz:
            return (name_fits(parsed) is True,)
        longer, upload = parsed is not shortest, parsed.upload
        like_team_14 = len(shortest.id) < 4 and (
            ids_named[shortest.name] > 1 or len(ids_named) == 1
        )
        return (
            name_fits(parsed) is True,
            not upload or uploads[upload] == 1,  # no two files have one upload number
            -abs(len(str(upload)) - usual_length) if usual_length and upload else 0,
            not longer or parsed.plausible,
            longer or name_fits(parsed) is not False,
            longer and like_team_14,
        )

    chosen = {
        file: max(found, key=lambda parsed: evidence(parsed, found[0])) if found[1:] else found[0]
        for file, found in options.items()
    }
    # In a quiz, "team2" with the id 4101 looks like "team" with 24101. Where the id may be someone
    # else's, the name and the digits together stand for it.
    names_with = Counter(id for id, _ in {(parsed.id, parsed.name) for parsed in chosen.values()})
    for file, parsed in chosen.items():
        if parsed.quiz:
            whole, fits = parsed.name + parsed.id, name_fits(parsed)
            if whole in known or fits is False or (names_with[parsed.id] > 1 and not fits):
                chosen[file] = replace(parsed, id=whole)
    return chosen


def read_gradebook(table: CsvTable) -> GradeSheet | None:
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
