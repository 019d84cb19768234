"""Match the students who were graded to the rows of a sheet.

A grade in the wrong row is worse than a gap, so whatever is in doubt stays unmatched.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from mlnotes.course.lessons import CourseError
from mlnotes.grading import canvas
from mlnotes.grading.canvas import Reading
from mlnotes.grading.ledger import File
from mlnotes.grading.names import ascii_only, likeness, spellings, words
from mlnotes.grading.senders import Sender
from mlnotes.grading.sheets import Pupil, Sheet
from mlnotes.grading.totals import Grades


class Roster:
    """A sheet's students. `given` has the ids that the instructor has named for some `students`."""

    def __init__(self, sheet: Sheet, given: Mapping[str, str], students: Collection[str]) -> None:
        self.lms, self.given = sheet.lms, given
        self.by_id, self.by_alias, self.by_name, self.by_group = (
            defaultdict[str, set[Pupil]](set) for _ in range(4)
        )
        for pupil in sheet.pupils:
            self.by_id[pupil.id].add(pupil)
            self.by_group["".join(words(pupil.group))].add(pupil)
            for alias in (alias.strip().casefold() for alias in pupil.aliases):
                self.by_alias[alias].add(pupil)
                self.by_alias[alias.partition("@")[0]].add(pupil)
            for spelling in spellings(pupil.names[0]):
                self.by_name[spelling].add(pupil)
        self.by_group.pop("", None)
        for student, id in given.items():
            if student not in students:
                raise CourseError(f"--match {student}={id}: grades.csv has no student {student}.")
            if not self.by_id[id]:
                raise CourseError(f"--match {student}={id}: the sheet has nobody with the id {id}.")

    def match(self, grades: Grades) -> dict[Pupil, Sender]:
        """The sender for each row that has exactly one. What the instructor says comes first."""
        claims = defaultdict(list)
        for sender, grade in grades.items():
            for pupil in self._rows(sender, grade.files):
                claims[pupil].append(sender)
        best = {
            p: [s for s in found if s.student in self.given] or found for p, found in claims.items()
        }
        return {pupil: found[0] for pupil, found in best.items() if len(found) == 1}

    def _rows(self, sender: Sender, files: Iterable[File]) -> set[Pupil]:
        """One student's rows, or those of a Moodle group's members."""
        if sender.student in self.given:
            return self.by_id[self.given[sender.student]]
        if sender.lms == "moodle" and (members := self.by_group["".join(words(sender.name))]):
            return members
        pupils = self._fits(sender, files)
        return pupils if len({pupil.id for pupil in pupils}) == 1 else set()

    def _fits(self, sender: Sender, files: Iterable[File]) -> set[Pupil]:
        """The rows that could be this sender's: by the LMS's id, a login, or else the name."""
        pupils = self.by_id[sender.student]
        if sender.lms == self.lms == "moodle":
            return {pupil for pupil in pupils if _same(sender, pupil)}
        if sender.lms == self.lms:
            options = _readings(files)
            if len(options) > 1:
                return self._read_again(options, sender)
            return self.by_id[options[0].id] if options else pupils
        pupils = set() if sender.lms else pupils | self.by_alias[sender.student.casefold()]
        return pupils or {p for spelling in spellings(sender.name) for p in self.by_name[spelling]}

    def _read_again(self, options: list[Reading], sender: Sender) -> set[Pupil]:
        """With the class list at hand, whose is a Canvas file that can be read in several ways?"""
        listed = {pupil: reading for reading in options for pupil in self.by_id[reading.id]}
        alike = {pupil: likeness(reading.name, pupil.names[0]) for pupil, reading in listed.items()}
        if best := max(alike.values(), default=0):
            return {pupil for pupil in alike if alike[pupil] == best}
        if options[0].quiz:  # which always bears the student's own name, or a form of it
            akin = {p for p, r in listed.items() if set(words(r.name)) & set(words(p.names[0]))}
            return akin if len(listed) == 1 else set()
        # A group, then. An upload's number is most unlikely to be a classmate's id as well.
        later = {p for p, reading in listed.items() if reading == options[1] and reading.plausible}
        return later or (set(listed) if self.by_id[sender.student] else set())


def _readings(files: Iterable[File]) -> list[Reading]:
    """The ways to read the name of the latest upload."""
    latest = max(files, key=lambda file: file.attempt)
    for part in latest.path.split("/"):
        options = canvas.readings(part)
        if any(reading.upload == latest.attempt for reading in options):
            return options
    return []


def _same(sender: Sender, pupil: Pupil) -> bool:
    """Whether the names agree. Another assignment's worksheet may reuse a participant's number."""
    ours = spellings(sender.name) | spellings(ascii_only(sender.name))
    if any(ours & (spellings(name) | spellings(ascii_only(name))) for name in pupil.names):
        return True
    mine, theirs = set(words(sender.name)), set(words(pupil.names[0]))
    return not ours or (min(len(mine), len(theirs)) > 1 and (mine <= theirs or theirs <= mine))
