"""The lessons under stock nbgrader, with its default settings and nothing of our grader."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from nbgrader.api import Gradebook

from mlnotes.course.lessons import lesson_names
from mlnotes.paths import NOTEBOOKS, SOLUTIONS


@pytest.mark.parametrize("lesson", lesson_names())
def test_the_solution_gets_full_marks_and_the_blank_none(lesson, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)  # for alembic
    copies = {"source": SOLUTIONS, "submitted/solved": SOLUTIONS, "submitted/blank": NOTEBOOKS}
    for folder, origin in copies.items():
        (tmp_path / folder / lesson).mkdir(parents=True)
        shutil.copy(origin / f"{lesson}.ipynb", tmp_path / folder / lesson)
    for step in ("generate_assignment", "autograde"):
        command = [sys.executable, "-m", "nbgrader", step, lesson]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as gradebook:
        solved, blank = (gradebook.find_submission(lesson, name) for name in ("solved", "blank"))
        assert solved.code_score == solved.max_code_score > 0
        assert blank.score == 0
        assert (solved.max_written_score > 0) == (lesson == "24_capstone")
