"""`mlnotes check`, as a learner runs it."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlnotes.cli import main
from mlnotes.course.progress import progress
from mlnotes.grading.commands import check
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

LESSON = "03_gradient_descent.ipynb"
LIKE_WINDOWS = """
import os, signal, socket, sys
del os.fork, os.setsid, os.killpg, signal.setitimer, signal.SIGALRM, socket.send_fds
sys.modules["nono_py"] = None
"""


def save(path, change=lambda source: source):
    """The solved lesson, with a change made to its answers."""
    notebook = nbformat.read(SOLUTIONS / LESSON, as_version=4)
    for cell in notebook.cells:
        if cell.metadata.nbgrader.solution:
            cell.source = change(cell.source)
    nbformat.write(notebook, path)


def row(output, name):
    return next(" ".join(line.split()) for line in output.splitlines() if f" {name} " in line)


def test_a_finished_folder_passes_whatever_else_is_in_it(tmp_path, monkeypatch, capsys):
    course = tmp_path / "my-course"
    for folder in "backups", ".ipynb_checkpoints":
        (course / folder).mkdir(parents=True)
        shutil.copy(NOTEBOOKS / LESSON, course / folder)
    nbformat.write(new_notebook(cells=[new_code_cell("1")]), course / "Untitled.ipynb")
    (course / "mine.txt").write_text("b")
    save(course / "renamed.ipynb", lambda s: s.replace('"b"', "open('mine.txt').read()"))
    monkeypatch.chdir(tmp_path)
    assert main(["check"]) == 0
    output = capsys.readouterr().out
    assert row(output, "which_way") == "✓ which_way 1/1"
    assert "Untitled.ipynb: not checked" in output and "backups" not in output


def test_each_exercise_gets_its_score_and_its_reason(tmp_path, capsys):
    save(tmp_path / "wrong.ipynb", lambda source: source.replace("(2 * h)", "h"))
    shutil.copy(NOTEBOOKS / LESSON, tmp_path / "blank.ipynb")
    assert main(["check", str(tmp_path / "wrong"), str(tmp_path)]) == 1
    wrong, blank, total = capsys.readouterr().out.split("\n\n")
    assert row(wrong, "compute_gradient") == "✓ compute_gradient 2/2"
    assert row(wrong, "numerical_gradient").startswith("✗ numerical_gradient 0/2 ")
    assert row(blank, "compute_gradient") == "○ compute_gradient 0/2 not started."
    assert wrong.splitlines()[0].endswith("wrong.ipynb: 13 of 15 points, 8 of 9 exercises passed")
    assert total == "Total: 13 of 30 points, 8 of 18 exercises passed.\n"


def test_a_lesson_is_named_by_its_number_and_counted_as_the_table_counts(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (course := tmp_path / "my-course").mkdir()
    save(course / "week 1.ipynb")
    shutil.copy(NOTEBOOKS / "04_many_features.ipynb", course)
    assert main(["check", "3"]) == 0
    counted = progress(course).lessons[3]
    said = (
        f"Total: 15 of 15 points, {counted.passed} of {len(counted.exercises)} exercises passed.\n"
    )
    assert capsys.readouterr().out.endswith(said)
    assert main(["check", "05"]) == 1
    assert "05_feature_scaling.ipynb. `mlnotes start` copies it in" in capsys.readouterr().err


def test_an_unreadable_file_is_named_and_fails(tmp_path, capsys):
    save(tmp_path / LESSON)
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    assert main(["check", str(tmp_path)]) == 1
    assert "cut.ipynb: not checked. The file is truncated" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "cause"), [("absent", "There is no"), (".", "no notebooks")])
def test_nothing_to_check_is_an_error(tmp_path, capsys, name, cause):
    assert main(["check", str(tmp_path / name)]) == 1
    assert cause in capsys.readouterr().err


def test_a_written_answer_is_left_to_a_person(tmp_path, monkeypatch, capsys):
    marks = {"grade": True, "solution": True, "grade_id": "essay", "points": 5}
    lesson = new_notebook(cells=[new_markdown_cell("Why?", metadata={"nbgrader": marks})])
    monkeypatch.setattr(check, "editions", lambda: {"essays": lesson})
    nbformat.write(lesson, tmp_path / "essays.ipynb")
    assert check.check_paths([tmp_path])
    assert row(capsys.readouterr().out, "essay") == "essay ?/5 marked by a person"


def test_it_needs_no_fork_no_signals_and_no_sandbox(tmp_path):
    if sys.platform != "win32":
        (tmp_path / "sitecustomize.py").write_text(LIKE_WINDOWS)
    save(
        tmp_path / LESSON,
        lambda source: source.replace("return k + 1", "__import__('os')._exit(0)"),
    )
    paths = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    done = subprocess.run(
        [sys.executable, "-m", "mlnotes", "check", tmp_path],
        env=os.environ | {"PYTHONPATH": paths, "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert "crashed Python" in row(done.stdout, "steps_to_settle")
    assert done.stdout.count("✗") == 1 and "○" not in done.stdout
