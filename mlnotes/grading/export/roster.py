"""Match the students who were graded to the rows of a sheet.

A grade in the wrong row is worse than a gap, so whatever is in doubt stays unmatched.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from mlnotes.course.lessons import CourseError
from mlnotes.grading.collect.students import Student
from mlnotes.grading.export.totals import LessonGrades
from mlnotes.grading.lms import canvas
from mlnotes.grading.lms.canvas import ParsedName
from mlnotes.grading.lms.sheets import GradeSheet, SheetRow
from mlnotes.grading.names import ascii_only, likeness, spellings, words
from mlnotes.grading.record.ledger import SubmittedFile


class Roster:
    """A sheet's students. `given` has the ids that the instructor has named for some `students`."""

    def __init__(
        self, sheet: GradeSheet, given: Mapping[str, str], students: Collection[str]
    ) -> None:
        self.lms, self.given = sheet.lms, given
        self.by_id, self.by_alias, self.by_name, self.by_group = (
            defaultdict[str, set[SheetRow]](set) for _ in range(4)
        )
        for row in sheet.rows:
            self.by_id[row.id].add(row)
            self.by_group["".join(words(row.group))].add(row)
            for alias in (alias.strip().casefold() for alias in row.aliases):
                self.by_alias[alias].add(row)
                self.by_alias[alias.partition("@")[0]].add(row)
            for spelling in spellings(row.names[0]):
                self.by_name[spelling].add(row)
        self.by_group.pop("", None)
        for who, id in given.items():
            if who not in students:
                raise CourseError(f"--match {who}={id}: grades.csv has no student {who}.")
            if not self.by_id[id]:
                raise CourseError(f"--match {who}={id}: the sheet has nobody with the id {id}.")

    def match(self, grades: LessonGrades) -> dict[SheetRow, Student]:
        """The sender for each row that has exactly one. What the instructor says comes first."""
        claims = defaultdict(list)
        for student, grade in grades.items():
            for row in self._rows(student, grade.files):
                claims[row].append(student)
        best = {p: [s for s in found if s.id in self.given] or found for p, found in claims.items()}
        return {row: found[0] for row, found in best.items() if len(found) == 1}

    def _rows(self, student: Student, files: Iterable[SubmittedFile]) -> set[SheetRow]:
        """One student's rows, or those of a Moodle group's members."""
        if student.id in self.given:
            return self.by_id[self.given[student.id]]
        if student.lms == "moodle" and (members := self.by_group["".join(words(student.name))]):
            return members
        rows = self._fits(student, files)
        return rows if len({row.id for row in rows}) == 1 else set()

    def _fits(self, student: Student, files: Iterable[SubmittedFile]) -> set[SheetRow]:
        """The rows that could be this sender's: by the LMS's id, a login, or else the name."""
        rows = self.by_id[student.id]
        if student.lms == self.lms == "moodle":
            return {row for row in rows if _same(student, row)}
        if student.lms == self.lms:
            options = _readings(files)
            if len(options) > 1:
                return self._read_again(options, student)
            return self.by_id[options[0].id] if options else rows
        rows = set() if student.lms else rows | self.by_alias[student.id.casefold()]
        return rows or {p for spelling in spellings(student.name) for p in self.by_name[spelling]}

    def _read_again(self, options: list[ParsedName], student: Student) -> set[SheetRow]:
        """With the class list at hand, whose is a Canvas file that can be read in several ways?"""
        listed = {row: reading for reading in options for row in self.by_id[reading.id]}
        alike = {row: likeness(reading.name, row.names[0]) for row, reading in listed.items()}
        if best := max(alike.values(), default=0):
            return {row for row in alike if alike[row] == best}
        if options[0].quiz:  # which always bears the student's own name, or a form of it
            akin = {p for p, r in listed.items() if set(words(r.name)) & set(words(p.names[0]))}
            return akin if len(listed) == 1 else set()
        # A group, then. An upload's number is most unlikely to be a classmate's id as well.
        later = {p for p, reading in listed.items() if reading == options[1] and reading.plausible}
        return later or (set(listed) if self.by_id[student.id] else set())


def _readings(files: Iterable[SubmittedFile]) -> list[ParsedName]:
    """The ways to read the name of the latest upload."""
    latest = max(files, key=lambda file: file.attempt)
    for part in latest.path.split("/"):
        options = canvas.readings(part)
        if any(reading.upload == latest.attempt for reading in options):
            return options
    return []


def _same(student: Student, row: SheetRow) -> bool:
    """Whether the names agree. Another assignment's worksheet may reuse a participant's number."""
    ours = spellings(student.name) | spellings(ascii_only(student.name))
    if any(ours & (spellings(name) | spellings(ascii_only(name))) for name in row.names):
        return True
    mine, theirs = set(words(student.name)), set(words(row.names[0]))
    return not ours or (min(len(mine), len(theirs)) > 1 and (mine <= theirs or theirs <= mine))
