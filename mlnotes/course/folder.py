"""A learner's folder of lessons: fill it, bring it up to date, or start a lesson afresh."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlnotes.course import storage, tabs, ticks
from mlnotes.course.cells import nbgrader_metadata
from mlnotes.course.lessons import PATTERN, CourseError
from mlnotes.course.reading import Unreadable, read_file
from mlnotes.course.rebuild import rebuild
from mlnotes.course.recognition import recognize
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

DEFAULT = Path("my-course")
_SHARE = 0.25  # of a lesson's cells; a scratch notebook with a few pasted in is not that lesson
_RELOAD = "If an editor still shows the old copy, close it there and open the lesson again."


def lesson_files() -> list[Path]:
    return sorted(NOTEBOOKS.glob(PATTERN))


def editions() -> dict[str, NotebookNode]:
    """The newest blank edition of every lesson, in the order of the course."""
    return {path.stem: read_file(path) for path in lesson_files()}


def default_folder() -> Path:
    """`my-course`, or the current folder if that is where the learner's lessons are."""
    here = Path()
    inside = any((here / path.name).exists() for path in lesson_files())
    return here if inside and not DEFAULT.is_dir() and not _is_bundled(here) else DEFAULT


def notebooks_in(folder: Path) -> list[Path]:
    """The notebooks in `folder` itself, other than hidden files."""
    visible = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
    return [path for path in visible if path.suffix.lower() == ".ipynb" and not path.is_dir()]


def lesson_of(
    path: Path, notebook: NotebookNode, lessons: Mapping[str, NotebookNode]
) -> str | None:
    """The lesson that a file holds: by its content, or else by its name."""
    return recognize(notebook, lessons, _SHARE) or (path.stem if path.stem in lessons else None)


def last_lesson(folder: Path) -> str:
    """The file of the lesson that was in front, or else the last one saved, or else the first."""
    files, front = notebooks_in(folder), folder / tabs.last_in_front(folder)
    lessons, first = editions(), lesson_files()[0].name
    # The first lesson comes last: a learner saves its table of progress on the way to any other.
    files.sort(key=lambda path: (path.name != first, path.exists() and path.stat().st_mtime))
    for path in sorted(reversed(files), key=lambda path: path != front):
        with suppress(Unreadable):
            notebook = read_file(path)
            name = lesson_of(path, notebook, lessons)
            if name and (path == front or notebook.cells != lessons[name].cells):
                return path.name
    return first


def meant_by(path: Path) -> list[Path]:
    """The files that a learner means by `path`, which may omit `.ipynb` and the default folder.

    A lesson's number or name stands for every copy of that lesson, or else for the missing file.
    """
    folder = default_folder() if path.parent == Path() else path.parent
    for file in (path, Path(f"{path}.ipynb"), folder / path.name, folder / f"{path.name}.ipynb"):
        if file.exists():
            return [file]
    lessons, copies = editions(), []
    if path.stem in lessons and folder.is_dir():  # a file's own name never means another file
        return [folder / f"{path.stem}.ipynb"]
    word = re.sub(r"^lesson[ _-]?", "", path.name.lower())
    word = re.sub(r"^\d(?!\d)", r"0\g<0>", word)
    name = next((name for name in lessons if word in (name, name[:2], name[3:])), None)
    if name is None:
        raise CourseError(f"There is no notebook {path}. Name a file, or a lesson's number: 03.")
    if not folder.is_dir():
        raise CourseError(f"There is no folder {folder}. Run this where your lessons are.")
    for file in notebooks_in(folder):
        with suppress(Unreadable):
            if lesson_of(file, read_file(file), lessons) == name:
                copies.append(file)
    return copies or [folder / f"{name}.ipynb"]


def copy_missing(folder: Path) -> list[Path]:
    """Copy in the lessons that `folder` lacks, and return them. Nothing is overwritten."""
    _refuse_bundled(folder)
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the lessons.")
    copies = {folder / path.name: path for path in lesson_files()}
    return [copy for copy, path in copies.items() if storage.create(copy, path.read_bytes())]


def update(folder: Path, force: bool = False) -> bool:
    """Rebuild each lesson in `folder` on its newest edition. False if one had to be left alone."""
    _refuse_bundled(folder)
    if not folder.is_dir():
        raise CourseError(f"There is no folder {folder}. Name the one that holds your lessons.")
    lessons, present = editions(), set()
    updated = current = failed = 0
    for path in notebooks_in(folder):
        try:
            notebook = read_file(path)
            if (name := lesson_of(path, notebook, lessons)) is None:
                print(f"{path.name}: not a lesson, left as it is.")
                continue
            present.add(name)
            if _update_file(path, notebook, lessons[name], force):
                updated += 1
            else:
                current += 1
        except (CourseError, OSError) as error:
            print(f"{path.name}: left as it is. {error}")
            failed += 1
    if not present and not failed:
        raise CourseError(f"There are no lessons in {folder}. `mlnotes start` copies them in.")
    for path in lesson_files():
        if path.stem not in present and storage.create(folder / path.name, path.read_bytes()):
            print(f"{path.name}: added.")
    problems = f", {failed} could not be updated" if failed else ""
    print(f"{updated} updated, {current} already up to date{problems}.")
    if updated:
        print(_RELOAD)
    return not failed


def _update_file(path: Path, notebook: NotebookNode, edition: NotebookNode, force: bool) -> bool:
    """Rebuild one file, keeping a backup. False if it was up to date."""
    rebuilt = rebuild(notebook, edition)
    if _comparable(rebuilt.notebook) == _comparable(notebook):
        return False
    if not force and (reason := tabs.why_in_use(path)):
        raise CourseError(reason)
    text = nbformat.v4.writes(rebuilt.notebook) + "\n"
    backup = storage.back_up(path)
    ticks.remember(path.parent, rebuilt.notebook, ticks.saved(notebook))
    storage.write(path, text.encode("utf-8", "backslashreplace"))
    print(f"{path.name}: updated. The old copy is {backup}")
    for note in rebuilt.notes:
        print(f"  {note}")
    return True


def _comparable(notebook: NotebookNode) -> list[tuple]:
    """What an update can change, leaving out what editors rewrite whenever they save."""
    return [
        (cell.cell_type, cell.source, nbgrader_metadata(cell), cell.metadata.get("tags") or [])
        for cell in notebook.cells
    ]


def reset(path: Path, force: bool = False) -> None:
    """Make a lesson blank again, keeping a backup of what was there."""
    (path, *others), lessons = meant_by(path), editions()
    if path.is_dir():
        raise CourseError(f"{path} is a folder. Name one notebook, or a lesson's number: 03.")
    if others:
        names = ", ".join(file.name for file in (path, *others))
        raise CourseError(f"That lesson is in several files: {names}. Name the one to reset.")
    _refuse_bundled(path.resolve().parent)
    if not path.exists():
        storage.create(path, (NOTEBOOKS / f"{path.stem}.ipynb").read_bytes())
        print(f"{path}: added, blank.")
        return
    try:
        name = lesson_of(path, read_file(path), lessons)
    except Unreadable as error:
        raise CourseError(
            f"{path}: left as it is. {error}\n"
            "For a blank lesson, move that file away and run `mlnotes start`."
        ) from error
    if name is None:
        raise CourseError(f"{path} is not a lesson, and is left as it is.")
    if not force and (reason := tabs.why_in_use(path)):
        raise CourseError(f"{path}: left as it is. {reason}")
    blank = (NOTEBOOKS / f"{name}.ipynb").read_bytes()
    if path.read_bytes() == blank:
        print(f"{path}: already blank.")
        return
    backup = storage.back_up(path)
    storage.write(path, blank)
    print(f"{path}: blank again. Your work is kept in {backup}\n{_RELOAD}")
    print("Then choose Kernel > Restart Kernel, so that Python forgets your answers too.")


def _is_bundled(folder: Path) -> bool:
    return folder.resolve() in (NOTEBOOKS, SOLUTIONS)


def _refuse_bundled(folder: Path) -> None:
    if _is_bundled(folder):
        raise CourseError(
            f"{folder} holds the course's originals. Work in another, like {DEFAULT}."
        )
