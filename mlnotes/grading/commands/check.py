"""`mlnotes check`: run a learner's notebooks as the grader will, and print the score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from mlnotes.course.folder import editions, lesson_of, meant_by, notebooks_in
from mlnotes.course.lessons import CourseError
from mlnotes.course.reading import Unreadable, read_file
from mlnotes.course.rebuild import rebuild
from mlnotes.grading.assignments import grade_id, has_points, is_test
from mlnotes.grading.running.jobs import CellResult, Job, Limits, Result
from mlnotes.grading.running.pool import run_all


@dataclass
class NotebookReport:
    """What is printed about one file: a `problem` that kept it from running, or else a result."""

    path: Path
    problem: str = ""
    counts: bool = True  # a notebook of the learner's own, found in a folder, is no failure
    notes: list[str] = field(default_factory=list)
    written: dict[str, float] = field(default_factory=dict)  # points that a person gives
    result: Result | None = None

    @property
    def cells(self) -> dict[str, CellResult]:
        return self.result.cells if self.result else {}

    @property
    def passed(self) -> bool:
        return not self.problem and all(cell.passed for cell in self.cells.values())


def check_paths(paths: list[Path]) -> bool:
    """Print the score of each notebook, or of those in each folder. True if all have passed."""
    paths = [meant for path in paths for meant in meant_by(path)]
    reports = {str(path): NotebookReport(path) for path in find_notebooks(paths)}
    named = {path.resolve() for path in paths}
    unprinted = list(reports.values())

    def print_those_ready() -> None:
        while unprinted and (unprinted[0].result or unprinted[0].problem):
            print("\n".join(report_lines(unprinted.pop(0))), end="\n\n", flush=True)

    for result in run_all(jobs(reports, named), Limits(), confined=False):
        reports[result.key].result = result
        print_those_ready()
    print_those_ready()

    counted = [report for report in reports.values() if report.counts]
    if not counted:
        raise CourseError("None of these notebooks is a lesson. `mlnotes start` copies them in.")
    print(total_text(counted))
    return all(report.passed for report in counted)


def find_notebooks(paths: list[Path]) -> list[Path]:
    """Each notebook once. Subfolders, which hold backups and checkpoints, are left out."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise CourseError(f"There is no {path}. `mlnotes start` copies it in.")
        notebooks = notebooks_in(path) if path.is_dir() else [path]
        if not notebooks:
            raise CourseError(f"There are no notebooks in {path}. Name the folder of your lessons.")
        for notebook in notebooks:
            found.setdefault(notebook.resolve(), notebook)
    return list(found.values())


def jobs(reports: Mapping[str, NotebookReport], named: set[Path]) -> Iterator[Job]:
    """A job for each lesson, to run in its own folder. Any other file is given a problem."""
    lessons = editions()
    for key, report in reports.items():
        try:
            notebook = read_file(report.path)
        except Unreadable as error:
            report.problem = str(error)
            continue
        if (name := lesson_of(report.path, notebook, lessons)) is None:
            report.problem = "It is not one of the course's lessons."
            report.counts = report.path.resolve() in named
            continue
        rebuilt = rebuild(notebook, lessons[name])
        report.notes, report.written = rebuilt.notes, marked_by_a_person(rebuilt.notebook)
        yield Job(key, rebuilt.notebook, folder=report.path.parent, added=rebuilt.added)


def marked_by_a_person(notebook: NotebookNode) -> dict[str, float]:
    cells = (cell for cell in notebook.cells if has_points(cell) and not is_test(cell))
    return {grade_id(cell): cell.metadata.nbgrader.points for cell in cells}


def report_lines(report: NotebookReport) -> Iterator[str]:
    if report.result is None:
        yield f"{report.path}: not checked. {report.problem}"
        return
    yield f"{report.path}: {score_text(list(report.cells.values()))}"
    cells = {name.removeprefix("check_"): cell for name, cell in report.cells.items()}
    width = max(map(len, [*cells, *report.written]), default=0)
    for name, cell in cells.items():
        sign = "✓" if cell.passed else "○" if cell.mistake == "not_started" else "✗"
        reason = "" if cell.passed else first_line(name, cell.text)
        yield f"  {sign} {name:{width}}  {cell.points:g}/{cell.max_points:g}  {reason}".rstrip()
    for name, points in report.written.items():
        yield f"    {name:{width}}  ?/{points:g}  marked by a person"
    if trouble := report.result.trouble:
        yield f"  Note: {trouble}."
    yield from (f"  Note: {note}" for note in report.notes)


def first_line(name: str, text: str) -> str:
    """The first line of an explanation, without the sign and the name that the row already has."""
    return text.partition("\n")[0].lstrip("✓✗○ ").removeprefix(f"{name}: ")


def score_text(cells: list[CellResult]) -> str:
    """In points, as a grader counts, and in exercises, as the table of progress does."""
    earned, most = sum(c.points for c in cells), sum(c.max_points for c in cells)
    passed = sum(cell.passed for cell in cells)
    return f"{earned:g} of {most:g} points, {passed} of {len(cells)} exercises passed"


def total_text(reports: list[NotebookReport]) -> str:
    cells = [cell for report in reports for cell in report.cells.values()]
    summary = f"Total: {score_text(cells)}."
    if by_hand := sum(points for report in reports for points in report.written.values()):
        summary += f" Another {by_hand:g} are given by a person."
    if unchecked := [report.path.name for report in reports if report.problem]:
        summary += f" Not checked: {', '.join(unchecked)}."
    return summary
