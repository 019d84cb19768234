"""Match the students who were graded to the rows of a sheet.

A grade in the wrong row is worse than a gap, so whatever is in doubt stays unmatched.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from mlnotes.course.lessons import CourseError
from mlnotes.grading.export.totals import Totals
from mlnotes.grading.lms import canvas
from mlnotes.grading.lms.sheets import GradeSheet, SheetRow
from mlnotes.grading.names import ascii_only, likeness, spellings, words
from mlnotes.grading.record.ledger import Student, SubmittedFile
from mlnotes.grading.record.rows import GradeRow

ANONYMOUS = (
    "Canvas hid the students' ids, because the assignment is graded anonymously. Turn that off in "
    "Canvas, download the submissions again, and run mlnotes grade on the new zip. Your marks stay."
)
SAY_WHO = "To say who one is, add --match STUDENT=ID, with the id that the sheet has."


class Roster:
    """A sheet's rows, by all that can identify them. `given` is what `--match` said."""

    def __init__(self, sheet: GradeSheet, given: Mapping[str, str], ids: Collection[str]) -> None:
        self.sheet, self.given = sheet, given
        self.by_id, self.by_alias, self.by_name, self.by_group = (
            defaultdict[str, set[SheetRow]](set) for _ in range(4)
        )
        for row in sheet.rows:
            self.by_id[row.id].add(row)
            if group := "".join(words(row.group)):
                self.by_group[group].add(row)
            for alias in (alias.strip().casefold() for alias in row.aliases):
                self.by_alias[alias].add(row)
                self.by_alias[alias.partition("@")[0]].add(row)
            for spelling in spellings(row.names[0]):
                self.by_name[spelling].add(row)
        for who, id in given.items():
            if who not in ids:
                raise CourseError(f"--match {who}={id}: grades.csv has no student {who}.")
            if not self.by_id[id]:
                raise CourseError(f"--match {who}={id}: the sheet has nobody with the id {id}.")

    def match(self, totals: Totals) -> dict[SheetRow, GradeRow]:
        """The total for each row that exactly one student fits. `--match` overrules the others."""
        claims = defaultdict(list)
        for student, total in totals.items():
            for row in self._rows(student, total.file):
                claims[row].append(total)
        for row, found in claims.items():
            claims[row] = [total for total in found if total.student.id in self.given] or found
        return {row: found[0] for row, found in claims.items() if len(found) == 1}

    def nobody_found(self, totals: dict[str, Totals]) -> CourseError:
        students = [student for lesson in totals.values() for student in lesson]
        start = f"Nobody who handed in {' or '.join(totals)} is in this sheet"
        if any(student.anonymous for student in students):
            return CourseError(f"{start}. {ANONYMOUS}")
        return CourseError(
            f"{start} for certain, so it may be for another class or assignment. The sheet has "
            f"{', '.join(map(str, self.sheet.rows[:3])) or 'no students'}; "
            f"the grades are for {', '.join(map(str, students[:3]))}. {SAY_WHO}"
        )

    def _rows(self, student: Student, file: SubmittedFile) -> set[SheetRow]:
        """A student's rows, by the LMS's id, a login or else the name; or a Moodle group's."""
        if student.id in self.given:
            return self.by_id[self.given[student.id]]
        if student.lms == "moodle" and (members := self.by_group["".join(words(student.name))]):
            return members
        if student.lms == self.sheet.lms == "moodle":  # another assignment may reuse the number
            rows = {row for row in self.by_id[student.id] if _same_name(student, row)}
        elif student.lms == self.sheet.lms:
            rows = self._canvas_rows(student, file)
        else:
            rows = self.by_id[student.id] | self.by_alias[student.id.casefold()]
            if student.lms or not rows:  # one LMS's ids mean nothing in the other
                rows = {row for name in spellings(student.name) for row in self.by_name[name]}
        return rows if len({row.id for row in rows}) == 1 else set()

    def _canvas_rows(self, student: Student, file: SubmittedFile) -> set[SheetRow]:
        """Read the file's name again. With the class list, one that was ambiguous may not be."""
        parsed = map(canvas.parse_name, file.path.split("/"))
        options = next((p for p in parsed if any(each.upload == file.attempt for each in p)), [])
        if len(options) < 2:
            return self.by_id[options[0].id if options else student.id]
        listed = {row: option for option in options for row in self.by_id[option.id]}
        alike = {row: likeness(option.name, row.names[0]) for row, option in listed.items()}
        if best := max(alike.values(), default=0):
            return {row for row in alike if alike[row] == best}
        if options[0].quiz:  # such a file always has the student's own name, or a form of it
            akin = {r for r, o in listed.items() if set(words(o.name)) & set(words(r.names[0]))}
            return akin if len(listed) == 1 else set()
        # It is a group's, as in team_14_4107_880004_hw. Its second number is a member's id if it is
        # anyone's, since an upload's number is most unlikely to be a classmate's id as well.
        second = {
            row for row, option in listed.items() if option == options[1] and option.plausible
        }
        return second or (set(listed) if self.by_id[student.id] else set())


def _same_name(student: Student, row: SheetRow) -> bool:
    """Whether the names agree, but for their order, their accents or a middle name."""
    ours = spellings(student.name) | spellings(ascii_only(student.name))
    if any(ours & (spellings(name) | spellings(ascii_only(name))) for name in row.names):
        return True
    shorter, longer = sorted([set(words(student.name)), set(words(row.names[0]))], key=len)
    return not ours or (len(shorter) > 1 and shorter <= longer)
