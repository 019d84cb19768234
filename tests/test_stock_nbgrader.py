"""The lessons under stock nbgrader, with its default settings and nothing of our grader.

This is the one run of each blank lesson. The one run of each solution is nbval's, which proves its
saved outputs, so those are scored here as they stand.
"""

import os
import shutil
import sysconfig

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from mlnotes.course.lessons import lesson_names, solution
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # nbgrader's own
NO_EXECUTE = Config({"Execute": {"enabled": False}, "ClearOutput": {"enabled": False}})


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)  # for alembic
        yield tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module", params=lesson_names())
def lesson(root, request):
    """The name of a lesson, once its solution and its blank have been graded."""
    name = request.param
    copies = {"source": SOLUTIONS, "submitted/solved": SOLUTIONS, "submitted/blank": NOTEBOOKS}
    for folder, origin in copies.items():
        (root / folder / name).mkdir(parents=True)
        shutil.copy(origin / f"{name}.ipynb", root / folder / name)
    for step, student, config in [
        (GenerateAssignment, "*", Config()),
        (Autograde, "solved", NO_EXECUTE),
        (Autograde, "blank", Config()),
    ]:
        course = CourseDirectory(root=str(root), assignment_id=name, student_id=student)
        step(coursedir=course, config=config).start()
    return name


def test_the_solution_gets_full_marks_and_the_blank_none(root, lesson):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        solved, blank = (gradebook.find_submission(lesson, name) for name in ("solved", "blank"))
        assert solved.code_score == solved.max_code_score > 0
        assert blank.score == 0
        assert (solved.max_written_score > 0) == (lesson == "24_capstone")


def kinds(cell):
    """What a cell shows, in order. Printing may arrive in several pieces, which count as one."""
    found = [
        (output.get("name", output.output_type), "image/png" in output.get("data", {}))
        for output in cell.get("outputs", [])
    ]
    return [k for k, before in zip(found, [None, *found]) if k != before or k[0] != "stdout"]


def test_run_all_on_the_blank_draws_every_figure_and_is_calm(root, lesson):
    ran = nbformat.read(root / "autograded/blank" / lesson / f"{lesson}.ipynb", as_version=4)
    for cell, solved in zip(ran.cells, solution(lesson).cells, strict=True):
        if cell.id.startswith("check_"):
            assert cell.outputs[-1].evalue.startswith(f"○ {cell.id[6:]}: not started")
            assert "Traceback" not in str(cell.outputs[-1].traceback)
            assert "raises-exception" in cell.metadata.tags  # so Run All and nbval-lax go on
        else:
            assert kinds(cell) == kinds(solved), cell.source
