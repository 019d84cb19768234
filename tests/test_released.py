"""What users made with the first release still works. That release is taken from git, and run."""

import contextlib
import io
import json
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import mlnotes
from mlnotes.cli import main
from mlnotes.course.lessons import lesson_names, solution
from tests.grading.classes import Course, exam, read_csv, sitting, written, zipped
from tests.solutions import answer_cells

RELEASE = "4169025"
LESSONS = ["03_gradient_descent", "13_support_vector_machines", "20_neural_networks"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", "--output", folder / "all.tar", RELEASE]
    if not shutil.which("git") or subprocess.run(command, cwd=Path(__file__).parents[1]).returncode:
        pytest.skip(f"This needs a git clone that has commit {RELEASE}.")
    subprocess.run(["tar", "xf", "all.tar"], cwd=folder, check=True)
    return folder


def run_python(*arguments, cwd, path=None):
    environment = os.environ | ({"PYTHONPATH": str(path)} if path else {})
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


def read(folder, lesson):
    return nbformat.read(folder / f"{lesson}.ipynb", as_version=4)


def code(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def answered(release, lesson):
    """The release's blank lesson, as a learner leaves it who has every answer right."""
    notebook, answers = read(release / "notebooks", lesson), read(release / "solutions", lesson)
    for cell, answer in zip(notebook.cells, answers.cells):
        if cell.id in answer_cells(answers):
            cell.source = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", answer.source)
    return notebook


def test_every_name_in_its_docs_and_lessons_is_there(release):
    files = [*release.glob("docs/*.md"), release / "README.md", *release.glob("solutions/*.ipynb")]
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    names = set(re.findall(r"(?<![\w/.])mlnotes(?:\.\w+)+", text)) - {"mlnotes.NAME"}
    reference = (release / "docs/reference.md").read_text(encoding="utf-8")
    functions, classes = reference.split("## The mathematics")[1].split("## Models")
    for prefix, table in [("mlnotes", functions), ("mlnotes.models", classes)]:
        first_column = "".join(re.findall(r"^\| (`.*?) \|", table, re.M))
        names |= {f"{prefix}.{name}" for name in re.findall(r"`(\w+)[(`]", first_column)}
    assert len(names) > 80
    for name in names:
        pkgutil.resolve_name(name)
    assert mlnotes.models.ConvergenceWarning and mlnotes.models.ScaleWarning


@pytest.mark.parametrize("lesson", lesson_names()[:25])
def test_its_lessons_still_run_and_their_answers_pass(release, lesson):
    imports, *cells = code(read(release / "solutions", lesson))
    unchanged = set(cells) <= set(code(solution(lesson)))  # then nbval runs these very cells
    namespace = {}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in [imports] if unchanged else [imports, *cells]:
            exec(cell, namespace)  # a check that fails raises


def test_a_learners_folder_keeps_its_work_and_marks(release, tmp_path, capsys):
    start = "from pathlib import Path; from mlnotes.course import folder; "
    run_python("-c", start + "folder.copy_missing(Path('course'))", cwd=tmp_path, path=release)
    folder = tmp_path / "course"
    work = {lesson: answered(release, lesson) for lesson in LESSONS}
    written(folder, {f"{lesson}.ipynb": notebook for lesson, notebook in work.items()})
    paths = [str(folder / f"{lesson}.ipynb") for lesson in LESSONS]

    assert main(["check", *paths]) == 0
    scores = re.findall(r"(\d+) of (\d+)", capsys.readouterr().out)
    assert scores and all(earned == possible for earned, possible in scores)
    assert main(["update", str(folder)]) == 0
    for lesson in lesson_names():
        updated = read(folder, lesson)
        assert [cell.id for cell in updated.cells] == [cell.id for cell in solution(lesson).cells]
        assert lesson not in work or answer_cells(updated) == answer_cells(work[lesson])


def test_a_class_keeps_its_grades_and_takes_new_work(release, tmp_path):
    def marks(rows):
        return {(row["student"], row["lesson"]): row["score"] for row in rows}

    course = Course(tmp_path / "class")
    written(course.root / "source", {"exam/exam.ipynb": exam()})
    work = {f"one/{lesson}.ipynb": answered(release, lesson) for lesson in LESSONS}
    work |= {"one/exam.ipynb": sitting(), "two/exam.ipynb": sitting("2")}
    grade = ["grade", zipped(tmp_path / "first.zip", work), "--course", course.root]
    run_python("-m", "mlnotes", *grade, cwd=tmp_path, path=release)
    before = marks(read_csv(course.root / "grades.csv"))
    assert len(before) >= 5 and before["one", "exam"] == "3"

    lesson = LESSONS[1]
    todays = json.loads(json.dumps(solution(lesson)))
    course.grade({"three/a.ipynb": answered(release, lesson), "four/a.ipynb": todays})
    after = marks(course.rows())
    assert before.items() <= after.items()
    assert after["three", lesson] == after["four", lesson] == before["one", lesson] != "0"

    # Its nbgrader_config.py names two classes of ours, which stock nbgrader loads.
    given = course.root / "release" / lesson
    blank = code(read(given, lesson))
    run_python("-m", "nbgrader", "generate_assignment", lesson, "--force", cwd=course.root)
    assert code(read(given, lesson)) == blank
