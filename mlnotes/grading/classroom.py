"""The course folder: a standard nbgrader course, with one assignment a lesson."""

import contextlib
import fnmatch
import sys
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from traitlets.config import PyFileConfigLoader

from mlnotes.course.lessons import CourseError, lesson_names
from mlnotes.course.storage import write
from mlnotes.grading.assignments import Assignment
from mlnotes.grading.sources import Unusable, copies, load
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

CONFIG = "nbgrader_config.py"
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
    "nbgrader.preprocessors.IncludeHeaderFooter",
    "nbgrader.preprocessors.LockCells",
    "mlnotes.course.edition.ClearAnswers",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.CheckCellMetadata",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.SaveCells",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.CheckCellMetadata",
    "mlnotes.course.edition.UnlockPractice",
]
'''


class Classroom:
    """Where things are in a course, its assignments by key, and the source notebooks left out."""

    def __init__(self, root: Path) -> None:
        self.root = root
        try:
            self.config = PyFileConfigLoader(CONFIG, str(root.resolve())).load_config()
        except Exception as error:  # the file is the instructor's own Python
            raise CourseError(f"{root / CONFIG} has a mistake in it: {error}") from error
        self.layout = CourseDirectory(config=self.config, root=str(root.resolve()))
        self.assignments: dict[str, Assignment] = {}
        self.skipped: dict[Path, str] = {}
        source, loaded = self.folder("source", ".", "NAME").parent, {}
        for path in sorted(source.glob("[!.]*/[!.]*.ipynb")):
            try:
                loaded[path] = self._load(path)
            except Unusable as error:
                self.skipped[path] = str(error)
        for path, original in copies(loaded).items():
            self.skipped[path] = f"it is a copy of {original.name}"
            del self.assignments[loaded[path].key]

    def folder(self, step: str, account: str, lesson: str) -> Path:
        """For instance submitted/ACCOUNT/LESSON, or wherever the settings put that step."""
        directory = getattr(self.layout, f"{step}_directory")
        return Path(self.layout.format_path(directory, account, lesson))

    def file(self, step: str, account: str, key: str, suffix: str = ".ipynb") -> Path:
        lesson, notebook = key.split("/")
        return self.folder(step, account, lesson) / f"{notebook}{suffix}"

    def missing_lessons(self) -> list[str]:
        """The lessons that this course lacks: removed from it, or newer than it."""
        return [name for name in lesson_names() if not self.folder("source", ".", name).exists()]

    def add_lesson(self, name: str) -> Assignment:
        key = f"{name}/{name}"
        _copy_lesson(name, self.file("source", ".", key), self.file("release", ".", key))
        return self._load(self.file("source", ".", key))

    def _load(self, path: Path) -> Assignment:
        ignored = [*self.layout.ignore, "*.ipynb", ".*"]
        files = [
            file
            for file in sorted(path.parent.iterdir())
            if not any(fnmatch.fnmatch(file.name, pattern) for pattern in ignored)
        ]
        assignment = load(path, files, self.config, self.root)
        self.assignments[assignment.key] = assignment
        return assignment


def require_course(root: Path) -> None:
    """For the commands that read a course, and so must not make an empty one."""
    if not (root / CONFIG).is_file():
        raise CourseError(f"{root} is not a course. Name yours with --course, or grade first.")


@contextlib.contextmanager
def open_classroom(root: Path) -> Iterator[Classroom]:
    """The course in this folder, made if there is none, and held against any other run."""
    if root.exists() and not root.is_dir():
        raise CourseError(f"{root} is a file. The course needs a folder.")
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another run to finish with {root}...", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        if not (root / CONFIG).exists():
            for name in lesson_names():
                inner = Path(name, f"{name}.ipynb")
                _copy_lesson(name, root / "source" / inner, root / "release" / inner)
            write(root / CONFIG, SETTINGS.encode())  # last, so that a killed run starts again
        classroom = Classroom(root)
        for path, cause in classroom.skipped.items():
            print(f"{path} is left out: {cause}.", file=sys.stderr)
        _rescue_export(root)
        yield classroom
    finally:
        lock.release()


def _rescue_export(root: Path) -> None:
    """Without the setting above, `nbgrader export` writes its own table over ours."""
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
