"""`mlnotes build`: from the lessons' sources in solutions/ to the learner's edition."""

from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError
from nbgrader.nbgraderformat import ValidationError

from mlnotes.course.edition import learner_edition
from mlnotes.course.lessons import PATTERN, CourseError
from mlnotes.course.outputs import execute, lighten
from mlnotes.course.roles import assign_roles
from mlnotes.course.storage import write


def build(root: Path, only: list[str], run: bool) -> list[str]:
    """Build the lessons whose names start as given, or all, and return their names.

    With `run`, each source is run first and its saved outputs are renewed. Nothing is written
    until every lesson has been made, so a failure leaves the old edition in place.
    """
    sources = sorted((root / "solutions").glob(PATTERN))
    if not sources:
        raise CourseError(f"There are no lessons in {root / 'solutions'}. Run this in a checkout.")
    starts = tuple(Path(name).name for name in only)
    for start in starts:
        if not any(path.name.startswith(start) for path in sources):
            raise CourseError(f"No lesson in solutions/ has a name that starts with {start}.")
    chosen = [path for path in sources if path.name.startswith(starts or "")]
    files = {}
    for path in chosen:
        files[path], files[root / "notebooks" / path.name] = build_lesson(path, run)
    for path, text in files.items():
        write(path, text.encode("utf-8"))
    if not only:
        for stale in set((root / "notebooks").glob(PATTERN)) - set(files):
            stale.unlink()
    return [path.stem for path in chosen]


def build_lesson(path: Path, run: bool) -> tuple[str, str]:
    """The text of a lesson's source, tidied, and of its learner's edition."""
    try:
        source = nbformat.read(path, as_version=4)
        assign_roles(source)
        if run:
            metadata = source.metadata.copy()
            execute(source, path.parent)
            source.metadata = metadata
        lighten(source)
        return nbformat.writes(source) + "\n", nbformat.writes(learner_edition(source)) + "\n"
    except (
        CellExecutionError,
        CourseError,
        LookupError,
        RuntimeError,
        ValidationError,
        ValueError,
        nbformat.ValidationError,
    ) as error:
        raise CourseError(f"{path.name} was not built, and nothing was changed: {error}") from None
