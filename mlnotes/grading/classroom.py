"""The instructor's folder: a standard nbgrader course, with one assignment for each lesson."""

import fnmatch
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from traitlets.config import PyFileConfigLoader

from mlnotes.course.edition import STEPS
from mlnotes.course.lessons import CourseError, lesson_names
from mlnotes.course.storage import write
from mlnotes.grading import CONFIG, sources
from mlnotes.grading.assignments import Assignment
from mlnotes.grading.record import ledger
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

SETTINGS = '''\
"""nbgrader's settings for this course. mlnotes never rewrites this file."""

from pathlib import Path

c = get_config()  # noqa: F821
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.CourseDirectory.course_id = "mlnotes"
c.ExportPlugin.to = "nbgrader-grades.csv"  # `nbgrader export` would write over grades.csv

# nbgrader's usual steps. ClearAnswers also blanks the concept questions, and UnlockPractice
# lets a learner edit the demonstrations and run past a check that fails.
c.GenerateAssignment.preprocessors = [
{steps}]
'''.format(steps="".join(f'    "{step}",\n' for step in STEPS))


class Classroom:
    """A course's folders, its `assignments` by key, and its gradebook `db` while `connected`.

    `left_out` has each notebook in source/ that is not an assignment, with the reason.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        try:
            self.config = PyFileConfigLoader(CONFIG, str(root.resolve())).load_config()
        except Exception as error:  # the file is the instructor's own Python
            raise CourseError(f"{root / CONFIG} has a mistake in it: {error}") from error
        self.layout = CourseDirectory(config=self.config, root=str(root.resolve()))
        self.course_id = self.layout.course_id or "default_course"
        self.assignments: dict[str, Assignment] = {}
        self.left_out: dict[Path, str] = {}
        loaded = {}
        for path in sorted(self.folder("source", "NAME").parent.glob("[!.]*/[!.]*.ipynb")):
            try:
                loaded[path] = self._load(path)
            except sources.Unusable as error:
                self.left_out[path] = str(error)
        for path, original in sources.copies(loaded).items():
            self.left_out[path] = f"it is a copy of {original.name}"
            del self.assignments[loaded[path].key]

    @contextmanager
    def connected(self) -> Iterator[Self]:
        with ledger.connect(self.layout.db_url, self.course_id, self.root) as db:
            self.db = db
            yield self

    def folder(self, step: str, lesson: str, account: str = ".") -> Path:
        """For instance submitted/ACCOUNT/LESSON, or wherever the settings put that step."""
        directory = getattr(self.layout, f"{step}_directory")
        return Path(self.layout.format_path(directory, account, lesson))

    def file(self, step: str, key: str, account: str = ".", suffix: str = ".ipynb") -> Path:
        lesson, notebook = key.split("/")
        return self.folder(step, lesson, account) / f"{notebook}{suffix}"

    def notebooks_of(self, lesson: str) -> dict[str, Assignment]:
        return {key: each for key, each in self.assignments.items() if each.lesson == lesson}

    def add_lesson(self, name: str) -> Assignment:
        """Copy one of mlnotes' lessons into the course."""
        key = f"{name}/{name}"
        _copy_lesson(name, self.file("source", key), self.file("release", key))
        return self._load(self.file("source", key))

    def _load(self, path: Path) -> Assignment:
        ignored = [*self.layout.ignore, "*.ipynb", ".*"]
        files = [
            file
            for file in sorted(path.parent.iterdir())
            if not any(fnmatch.fnmatch(file.name, pattern) for pattern in ignored)
        ]
        assignment = sources.load(path, files, self.config, self.root)
        self.assignments[assignment.key] = assignment
        return assignment


def require_course(root: Path) -> None:
    """For the commands that read a course, and so must not make an empty one."""
    if not (root / CONFIG).is_file():
        raise CourseError(f"{root} is not a course. Name yours with --course, or grade first.")


@contextmanager
def open_classroom(root: Path) -> Iterator[Classroom]:
    """The course in this folder, made if there is none. Any other run waits until it is closed."""
    if root.exists() and not root.is_dir():
        raise CourseError(f"{root} is a file. The course needs a folder.")
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / ".lock")
    try:
        locked = lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another run to finish with {root}...", file=sys.stderr, flush=True)
        locked = lock.acquire()
    with locked:
        if not (root / CONFIG).exists():
            for name in lesson_names():
                inner = Path(name, f"{name}.ipynb")
                _copy_lesson(name, root / "source" / inner, root / "release" / inner)
            write(root / CONFIG, SETTINGS.encode())  # last, so that a killed run starts again
        classroom = Classroom(root)
        for path, cause in classroom.left_out.items():
            print(f"{path} is left out: {cause}.", file=sys.stderr)
        _move_nbgraders_export(root)
        with classroom.connected():
            yield classroom


def _move_nbgraders_export(root: Path) -> None:
    """In a course that does not set `ExportPlugin.to`, `nbgrader export` writes over grades.csv."""
    ours = root / "grades.csv"
    if ours.is_file() and ours.read_bytes().startswith(b"assignment,duedate,"):
        theirs = ours.replace(root / "nbgrader-grades.csv")
        print(
            f"`nbgrader export` had written over {ours}. Its table is now {theirs}. "
            "Do not upload that one: it shows held and missing scores as final."
        )


def _copy_lesson(name: str, source: Path, release: Path) -> None:
    if not source.exists():
        if not release.exists():
            write(release, (NOTEBOOKS / f"{name}.ipynb").read_bytes(), sync=False)
        write(source, (SOLUTIONS / f"{name}.ipynb").read_bytes(), sync=False)
