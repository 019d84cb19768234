"""Tell which of a course's assignments a file is."""

import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from nbformat import NotebookNode

from mlnotes.course.cells import nbgrader_metadata
from mlnotes.course.reading import Unreadable, read_file
from mlnotes.course.recognition import recognize, resemblance
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.versions import Contents, Versions
from mlnotes.grading.names import words
from mlnotes.paths import NOTEBOOKS

TELLING = 8  # this many locked cells settle the matter, whatever else a notebook holds
SEVERAL = 3  # a student may delete a cell or two, so fewer than this say nothing by their absence


@dataclass(frozen=True)
class Identification:
    """An assignment's key, or a `question` for the instructor, or neither for a stray notebook.

    `alike` are the keys that content cannot tell apart, and `differences` as in `Editions`.
    """

    key: str = ""
    question: str = ""
    alike: Collection[str] = ()
    differences: dict[str, bool] = field(default_factory=dict)


def lesson_of(key: str) -> str:
    return key.partition("/")[0]


def not_quite(key: str, because: str) -> str:
    return (
        f"it is like {lesson_of(key)}, but {because}. If it is that, grade again with --lesson "
        f"{lesson_of(key)}; if not, first put its own notebook in source/"
    )


class AssignmentFinder:
    """Content decides. The instructor's word, or a file's name, speaks where the content cannot."""

    def __init__(self, classroom: Classroom, lesson: str | None = None) -> None:
        self.classroom, self.lesson = classroom, lesson
        self._families: dict[int, list[str]] = {}
        self._editions: dict[str, Versions] = {}

    def verdict(
        self, notebook: NotebookNode, path: str, was: Collection[str] = ()
    ) -> Identification:
        """A lesson that the course lacks is added to it. `was` has this file's earlier keys."""
        work, family = Contents(notebook), self._family(notebook)
        told = [key for key in family if lesson_of(key) == self.lesson]
        told = told or [key for key in family if key in was]
        alike = [key for key in family if key in told or self.editions(key).could_be(work, path)]
        if not alike and (name := recognize(notebook, self._missing, 0.5)):
            del self._missing[name]
            self._families.clear()
            return Identification(self.classroom.add_lesson(name).key)
        if not alike:
            return Identification(
                question=not_quite(family[0], "most of it differs") if family else ""
            )
        alike = self._by_cells(work, alike) or alike
        found = alike if len(alike) == 1 else self._by_name(work, path, alike, told)
        if len(found) > 1:
            options = " or ".join(
                f"--lesson {name}" for name in dict.fromkeys(map(lesson_of, found))
            )
            question = f"it fits {' and '.join(found)} equally well. Grade again with {options}"
            return Identification(question=question)
        if found[0] in self._unusable:
            return Identification(
                question=f"it is {found[0]}, whose notebook in source/ cannot be used"
            )
        differences = self.editions(found[0]).differences(work, self._grade_ids)
        return Identification(found[0], "", alike, differences)

    def editions(self, key: str) -> Versions:
        if key not in self._editions:
            forms = [self._notebooks()[key]]
            lesson, name = key.split("/")
            shipped = [NOTEBOOKS / f"{name}.ipynb"] * (lesson == name)
            for path in self.classroom.file("release", ".", key), *shipped:
                with contextlib.suppress(Unreadable):
                    forms.append(read_file(path, bare=True))
            self._editions[key] = Versions(key, forms)
        return self._editions[key]

    def named_in(self, path: str, keys: Collection[str] = ()) -> list[str]:
        """Those of the assignments, or of these `keys`, that fit every name in the path."""
        said = _spaced(path)
        names = {
            key: {name for name in map(_spaced, [key, *key.split("/")]) if name in said}
            for key in keys or self.classroom.assignments
        }
        every = set().union(*names.values())
        longest = {name for name in every if not any(name in other for other in every - {name})}
        return [key for key in names if longest and longest <= names[key]]

    def traced_in(self, wreck: bytes) -> list[str]:
        """The assignments with the most of the grade ids that are left in a damaged file."""
        ids = set(map(bytes.decode, re.findall(rb'"grade_id": ?"([\w-]+)"', wreck[:5_000_000])))
        hits = {
            key: sum(nbgrader_metadata(cell).get("grade_id") in ids for cell in notebook["cells"])
            for key, notebook in (self._notebooks().items() if ids else ())
        }
        return [key for key in hits if hits[key] == max(hits.values()) > 0]

    def _family(self, notebook: NotebookNode) -> list[str]:
        """The assignment that it is most like, and any copies of that.

        Most of a class has the very same locked cells, so the search is made once for them.
        """
        locked = tuple(c["source"] for c in notebook["cells"] if nbgrader_metadata(c).get("locked"))
        if len(locked) < TELLING or hash(locked) not in self._families:
            scores = resemblance(notebook, self._notebooks())
            ranked = sorted(scores, key=lambda key: -scores[key])
            self._families[hash(locked)] = [
                key
                for key in ranked
                if 2 * scores[key] >= scores[ranked[0]]
                if scores[key] == scores[ranked[0]] or self.are_twins(key, ranked[0])
            ]
        return self._families[hash(locked)]

    def are_twins(self, key: str, other: str) -> bool:
        return self.editions(key).is_twin_of(self.editions(other))

    def _by_cells(self, work: Contents, keys: list[str]) -> list[str]:
        """The keys less those that lose to another, because the work has that one's own cells."""
        return [key for key in keys if not any(self._beats(work, k, key, 1, 0) for k in keys)]

    def _by_name(self, work: Contents, path: str, keys: list[str], told: list[str]) -> list[str]:
        """The one key that the weaker signs agree on, or else all the usable keys."""
        if len(settled := [key for key in keys if key in told]) == 1:
            return settled
        lean = [k for k in keys if not any(self._beats(work, o, k, 0, SEVERAL) for o in keys)]
        named = self.named_in(path, keys) or keys
        agreed = [key for key in lean if key in named] or keys
        return [key for key in agreed if key not in self._unusable] or agreed[:1]

    def _beats(self, work: Contents, key: str, other: str, present: int, absent: int) -> bool:
        """Whether the signs for `key` are at least so many, and far more than those for `other`."""
        ours, theirs = self.editions(key), self.editions(other)
        has, lacks = ours.signs(work, theirs) if key != other else (0, 0)
        return (
            has >= present and lacks >= absent and has + lacks > 2 * sum(theirs.signs(work, ours))
        )

    def _notebooks(self) -> dict[str, NotebookNode]:
        usable = {key: found.edition for key, found in self.classroom.assignments.items()}
        return usable | self._unusable

    @cached_property
    def _unusable(self) -> dict[str, NotebookNode]:
        """Source notebooks that were left out, whose submissions must not pass for another's."""
        found = {}
        for path in self.classroom.skipped:
            with contextlib.suppress(Unreadable):
                key, notebook = f"{path.parent.name}/{path.stem}", read_file(path, bare=True)
                beside = [k for k in self.classroom.assignments if lesson_of(k) == lesson_of(key)]
                draft = Versions(key, [notebook])
                editions = (Versions(k, [self.classroom.assignments[k].edition]) for k in beside)
                if not any(map(draft.is_twin_of, editions)):
                    found[key] = notebook
        return found

    @cached_property
    def _missing(self) -> dict[str, NotebookNode]:
        return {n: read_file(NOTEBOOKS / f"{n}.ipynb") for n in self.classroom.missing_lessons()}

    @cached_property
    def _grade_ids(self) -> set[str]:
        return {id for a in self.classroom.assignments.values() for id in [*a.points, *a.blanks]}


def _spaced(name: str) -> str:
    return f" {' '.join(words(name))} "
