"""Submissions to grade, and the commands to grade them with."""

import csv
import json
import re
import zipfile

from nbformat import v4
from nbgrader.api import Gradebook

from mlnotes.cli import main
from mlnotes.grading import CONFIG
from mlnotes.grading.classroom import SETTINGS
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

LESSON = "03_gradient_descent"
FILE = f"{LESSON}.ipynb"


def blank(lesson=LESSON):
    return json.loads((NOTEBOOKS / f"{lesson}.ipynb").read_bytes())


def solved(**answers):
    """The lesson with every answer right, but for those given."""
    notebook, source = blank(), json.loads((SOLUTIONS / FILE).read_bytes())
    for given, full in zip(notebook["cells"], source["cells"]):
        text = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", "".join(full["source"]))
        given["source"] = answers.get(given["id"], text)
    return notebook


def cell(notebook, id):
    return next(cell for cell in notebook["cells"] if cell.get("id") == id)


FULL = sum(cell["metadata"]["nbgrader"].get("points", 0) for cell in blank()["cells"])


def graded_cell(make, source, id, **marks):
    flags = dict(grade=False, solution=False, locked=False, task=False, schema_version=3)
    return make(source, id=id, metadata={"nbgrader": flags | marks | {"grade_id": id}})


def exam(secret=1234, points=3):
    """A private assignment of plain nbgrader cells: a function, its tests, and a written answer."""
    code, text = v4.new_code_cell, v4.new_markdown_cell
    answer = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    hidden = f"assert double({secret}) == {2 * secret}, 'classified'"
    tests = f"assert double(1) == 2\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    cells = [
        text("# An exam\nDouble a number, and say why.", id="title"),
        graded_cell(code, answer, "double", solution=True),
        graded_cell(code, tests, "test_double", grade=True, locked=True, points=points),
        graded_cell(text, "The model answer.", "why", grade=True, solution=True, points=2),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def sitting(body="2 * x", why="Because."):
    """A student's copy of the exam."""
    notebook = exam()
    cell(notebook, "double").source = f"def double(x):\n    return {body}"
    cell(notebook, "test_double").source = "assert double(1) == 2"
    cell(notebook, "why").source = why
    return notebook


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content, indent=1).encode()


def zipped(path, files, time=(2024, 3, 1, 12, 0, 0)):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, time), as_bytes(content))
    return path


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


class Course:
    """A course folder, driven through the command line."""

    def __init__(self, root):
        self.root = root

    def run(self, *arguments):
        return main([*map(str, arguments), "--course", str(self.root)])

    def with_lessons(self, *names):
        """Make the course with only these of the lessons, which is quicker to open."""
        for name in names:
            for step, shipped in ("source", SOLUTIONS), ("release", NOTEBOOKS):
                file = f"{name}.ipynb"
                written(self.root / step / name, {file: (shipped / file).read_bytes()})
        written(self.root, {CONFIG: SETTINGS.encode()})
        return self

    def set_exam(self, notebook=None):
        written(self.root / "source", {"exam/exam.ipynb": notebook or exam()})
        return self

    def grade(self, files, *options, **when):
        """Grade these files as a zip, and return the row that counts for each student."""
        assert (
            self.run("grade", zipped(self.root.with_suffix(".zip"), files, **when), *options) == 0
        )
        return {row["student"]: row for row in self.rows()}

    def rows(self):
        return read_csv(self.root / "grades.csv")

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}", "mlnotes")

    def mark(self, student, points, comment=None, name="why"):
        """Mark a cell of the exam, as Formgrader does."""
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(name, "exam", "exam", student)
            grade.manual_score, grade.needs_manual_grade = points, False
            gradebook.find_comment("why", "exam", "exam", student).manual_comment = comment
            gradebook.db.commit()

    def feedback(self, student, lesson="exam"):
        return (self.root / "feedback" / student / lesson / f"{lesson}.html").read_text("utf-8")
