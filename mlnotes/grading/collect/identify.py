"""Tell which of a course's assignments a file is, even where one is a copy of another."""

import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from nbformat import NotebookNode

from mlnotes.course.cells import nbgrader_metadata
from mlnotes.course.lessons import lesson_names
from mlnotes.course.reading import Unreadable, read_file
from mlnotes.course.recognition import recognize, resemblance
from mlnotes.grading.assignments import grade_id, lesson_of_key
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.versions import Contents, Versions
from mlnotes.grading.names import words
from mlnotes.paths import NOTEBOOKS

ENOUGH_LOCKED = 8  # notebooks that have just the same locked cells, and this many, are of one kind
ENOUGH_MISSING = 3  # a student may delete a cell or two, so fewer say nothing by their absence


@dataclass(frozen=True)
class Identification:
    """An assignment's key, or a `question` for the instructor, or neither for a stray notebook."""

    key: str = ""
    question: str = ""
    alike: Collection[str] = ()  # the keys that its cells cannot tell apart
    differences: dict[str, bool] = field(default_factory=dict)  # see Versions.differences


def not_quite(key: str, because: str) -> str:
    return (
        f"it is like {lesson_of_key(key)}, but {because}. If it is that, grade again with --lesson "
        f"{lesson_of_key(key)}; if not, first put its own notebook in source/"
    )


class AssignmentFinder:
    """Goes by a file's cells. Where those leave a choice, by `--lesson`, and then by its name."""

    def __init__(self, classroom: Classroom, lesson: str | None = None) -> None:
        self.classroom, self.lesson = classroom, lesson
        self._candidates_for: dict[int, list[str]] = {}
        self._versions: dict[str, Versions] = {}

    def identify(self, notebook: NotebookNode, path: str, was: Collection[str]) -> Identification:
        """`was` has the keys that this very file was given before.

        One of mlnotes' lessons that the course lacks is added to it.
        """
        work, candidates = Contents(notebook), self._candidates(notebook)
        told = [key for key in candidates if lesson_of_key(key) == self.lesson]
        told = told or [key for key in candidates if key in was]
        alike = [k for k in candidates if k in told or self.versions(k).could_be(work, path)]
        if not alike and (name := recognize(notebook, self._missing_lessons, 0.5)):
            del self._missing_lessons[name]
            self._candidates_for.clear()
            return Identification(self.classroom.add_lesson(name).key)
        if not alike:
            question = not_quite(candidates[0], "most of it differs") if candidates else ""
            return Identification(question=question)
        alike = self._unbeaten(work, alike, present=1) or alike
        found = alike if len(alike) == 1 else self._by_name(work, path, alike, told)
        if len(found) > 1:
            options = " or ".join(dict.fromkeys(f"--lesson {lesson_of_key(key)}" for key in found))
            question = f"it fits {' and '.join(found)} equally well. Grade again with {options}"
            return Identification(question=question)
        if found[0] in self._unusable:
            question = f"it is {found[0]}, whose notebook in source/ cannot be used"
            return Identification(question=question)
        differences = self.versions(found[0]).differences(work, self._grade_ids)
        return Identification(found[0], "", alike, differences)

    def versions(self, key: str) -> Versions:
        if key not in self._versions:
            notebooks = [self._notebooks()[key]]
            lesson, name = key.split("/")
            shipped = [NOTEBOOKS / f"{name}.ipynb"] if lesson == name else []
            for path in self.classroom.file("release", key), *shipped:
                with contextlib.suppress(Unreadable):
                    notebooks.append(read_file(path, bare=True))
            self._versions[key] = Versions(key, notebooks)
        return self._versions[key]

    def are_copies(self, key: str, other: str) -> bool:
        return self.versions(key).is_copy_of(self.versions(other))

    def named_in(self, path: str, keys: Collection[str] = ()) -> list[str]:
        """Those of the assignments, or of these `keys`, that fit every name in the path.

        A name that is only there as part of a longer one, as "exam" in "exam 2", does not count.
        """
        said = _spaced(path)
        names = {
            key: {name for name in map(_spaced, [key, *key.split("/")]) if name in said}
            for key in keys or self.classroom.assignments
        }
        every = set().union(*names.values())
        longest = {name for name in every if not any(name in other for other in every - {name})}
        return [key for key in names if longest and longest <= names[key]]

    def keys_for_damaged(self, data: bytes) -> list[str]:
        """The assignments with the most of the grade ids that are left in a damaged file."""
        ids = set(map(bytes.decode, re.findall(rb'"grade_id": ?"([\w-]+)"', data[:5_000_000])))
        hits = {
            key: sum(grade_id(cell) in ids for cell in notebook["cells"])
            for key, notebook in (self._notebooks().items() if ids else ())
        }
        return [key for key in hits if hits[key] == max(hits.values()) > 0]

    def _candidates(self, notebook: NotebookNode) -> list[str]:
        """The assignment that it is most like, and any copies of that.

        Most of a class has the very same locked cells, so the search is made once for them.
        """
        locked = tuple(c["source"] for c in notebook["cells"] if nbgrader_metadata(c).get("locked"))
        if len(locked) < ENOUGH_LOCKED or hash(locked) not in self._candidates_for:
            scores = resemblance(notebook, self._notebooks())
            ranked = sorted(scores, key=lambda key: -scores[key])
            self._candidates_for[hash(locked)] = [
                key
                for key in ranked
                if 2 * scores[key] >= scores[ranked[0]]
                if scores[key] == scores[ranked[0]] or self.are_copies(key, ranked[0])
            ]
        return self._candidates_for[hash(locked)]

    def _by_name(self, work: Contents, path: str, keys: list[str], told: list[str]) -> list[str]:
        """The key that was `told`, or that the name and the missing cells agree on, or else all."""
        if len(settled := [key for key in keys if key in told]) == 1:
            return settled
        named = self.named_in(path, keys) or keys
        agreed = [
            k for k in self._unbeaten(work, keys, missing=ENOUGH_MISSING) if k in named
        ] or keys
        return [key for key in agreed if key not in self._unusable] or agreed[:1]

    def _unbeaten(
        self, work: Contents, keys: list[str], present: int = 0, missing: int = 0
    ) -> list[str]:
        """The keys less those for which a rival has over twice the evidence.

        The rival also needs so many of its own cells `present`, and of the other's `missing`.
        """

        def beats(rival: Versions, other: Versions) -> bool:
            has, lacks = rival.evidence(work, other)
            enough = has >= present and lacks >= missing
            return enough and has + lacks > 2 * sum(other.evidence(work, rival))

        versions = [self.versions(key) for key in keys]
        return [v.key for v in versions if not any(beats(r, v) for r in versions if r is not v)]

    def _notebooks(self) -> dict[str, NotebookNode]:
        usable = {key: found.edition for key, found in self.classroom.assignments.items()}
        return usable | self._unusable

    @cached_property
    def _unusable(self) -> dict[str, NotebookNode]:
        """Source notebooks that were left out, whose submissions must not pass for another's.

        A draft or a backup of a usable notebook in the same folder is not among them.
        """
        found = {}
        for path in self.classroom.left_out:
            with contextlib.suppress(Unreadable):
                key, notebook = f"{path.parent.name}/{path.stem}", read_file(path, bare=True)
                beside = self.classroom.notebooks_of(path.parent.name).values()
                usable = (Versions(each.key, [each.edition]) for each in beside)
                if not any(map(Versions(key, [notebook]).is_copy_of, usable)):
                    found[key] = notebook
        return found

    @cached_property
    def _missing_lessons(self) -> dict[str, NotebookNode]:
        """The lessons that were removed from the course, or are newer than it."""
        names = (n for n in lesson_names() if not self.classroom.folder("source", n).exists())
        return {name: read_file(NOTEBOOKS / f"{name}.ipynb") for name in names}

    @cached_property
    def _grade_ids(self) -> set[str]:
        return {id for a in self.classroom.assignments.values() for id in [*a.points, *a.blanks]}


def _spaced(name: str) -> str:
    return f" {' '.join(words(name))} "
