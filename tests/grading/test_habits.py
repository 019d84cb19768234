"""A lesson that earned its ticks earns its marks, or waits for a person."""

import copy
import random
import re

import pytest

from mlnotes.cli import main
from mlnotes.course.reading import read_notebook
from mlnotes.grading.commands import check
from mlnotes.paths import SOLUTIONS
from tests.grading import habits
from tests.grading.classes import FILE, FULL, LESSON, Course, as_bytes, blank, solved, written
from tests.grading.habits import EARNED, HELD, LOST


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("habits") / "class")
    notebooks = EARNED | {name: case[0] for name, case in (HELD | LOST).items()}
    files = {f"{name}/{FILE}": notebook for name, notebook in notebooks.items()}
    return course, course.grade(files, "--timeout", "6")


def standing(row):
    return float(row["score"]), row["status"]


@pytest.mark.parametrize("habit", EARNED)
def test_a_habit_costs_nothing(graded, habit):
    assert standing(graded[1][habit]) == (FULL, "graded")


@pytest.mark.parametrize("habit", HELD)
def test_a_failure_of_the_surroundings_is_held_with_its_cause(graded, habit):
    _, score, word = HELD[habit]
    assert standing(graded[1][habit]) == (score, "needs review")
    assert word in graded[1][habit]["note"]


@pytest.mark.parametrize("habit", LOST)
def test_a_wrong_answer_is_final(graded, habit):
    assert standing(graded[1][habit]) == (LOST[habit][1], "graded")


def test_a_syntax_error_is_in_the_feedback(graded):
    assert "SyntaxError" in graded[0].feedback("syntax error since its tick", LESSON)


def scores_by_check(paths, capsys):
    main(["check", *map(str, paths)])
    found = re.findall(r"([^/\n]+)\.ipynb: ([\d.]+) of", capsys.readouterr().out)
    return {name: float(score) for name, score in found}


def test_an_update_keeps_every_cell_and_every_mark(tmp_path, capsys):
    quick = {name: notebook for name, notebook in EARNED.items() if "experiments" not in name}
    written(tmp_path, {f"{name}.ipynb": notebook for name, notebook in quick.items()})
    assert main(["update", str(tmp_path)]) == 0
    assert "import scaling as plot" in (tmp_path / "pasted.ipynb").read_text("utf-8")
    paths = [tmp_path / f"{name}.ipynb" for name in quick]
    assert scores_by_check(paths, capsys) == dict.fromkeys(quick, FULL)


HARMLESS = [
    habits.HELPER + " * 3", "len = 3", "np.zeros = np.ones", "import absent", "1 / 0", "def (",
    "mine = np.loadtxt('mine.csv')", "theta = X = y = None", "check = print", "%run mine.py",
    "compute_cost = None", "import os; os._exit(0)", "import os; os.chdir('..')", "input()",
]  # fmt: skip
EXPERIMENTS = [[habits.WRONG], [habits.WRONG, habits.CHECK], [f"del {habits.GRADIENT}"]]
ANSWERS = [
    habits.WRONG, habits.WITH_HELPER, f"import absent\n{habits.RIGHT}", habits.RIGHT + ")",
    f"one = np.loadtxt('mine.csv')\n{habits.RIGHT} * one",
    f"from mine import *\n{habits.WITH_HELPER}",
    f"%run mine.py\n{habits.WITH_HELPER}", habits.RIGHT + " * float(open('mine.csv').read())",
]  # fmt: skip


def edited(seed):
    """A solved lesson after some random edits, and whether they leave its answers as they were."""
    chance = random.Random(seed)
    untouched = chance.random() < 0.5
    answers = {} if untouched else {habits.GRADIENT: chance.choice(ANSWERS)}
    notebook = chance.choice([solved, habits.ticked])(**answers)
    cells = notebook["cells"]
    checks = [each["id"] for each in cells if each["id"].startswith("check_")]
    for _ in range(chance.randint(1, 5)):
        at = chance.randrange(len(cells))
        match chance.choice(["add", "add", "experiment", "copy", "move", "delete"]):
            case "add":
                cells.insert(at, habits.code(chance.choice(HARMLESS + [habits.HELPER])))
            case "experiment":
                habits.plus(notebook, *chance.choice(EXPERIMENTS), after=chance.choice(checks[1:]))
            case "copy":
                cells.insert(at, copy.deepcopy(cells[at]) | {"id": f"copy{chance.getrandbits(20)}"})
            case "move" if cells[at]["id"].startswith("cell-"):
                cells.insert(chance.randrange(len(cells)), cells.pop(at))
            case "delete" if cells[at]["id"].startswith("cell-"):
                del cells[at]
    return notebook, untouched


def undrawn(notebook):
    """The notebook with `print` for each figure. Some edits make them all run, which is slow."""
    text = as_bytes(notebook).replace(b"from mlnotes.plots import descent as plot", b"")
    return re.sub(rb"\bplot\.\w+\(", b"print(", text)


def test_after_random_edits_check_and_grade_agree_or_the_row_is_held(
    new_course, tmp_path, monkeypatch, capsys
):
    course = new_course.with_lessons()
    monkeypatch.setattr(check, "editions", lambda: {LESSON: read_notebook(undrawn(blank()))})
    written(course.root / "source" / LESSON, {FILE: undrawn((SOLUTIONS / FILE).read_bytes())})
    cases = {f"s{seed}": edited(seed) for seed in range(60)}
    files = {f"{name}.ipynb": undrawn(notebook) for name, (notebook, _) in cases.items()}
    home = written(tmp_path / "home", files | {"mine.csv": b"1", "mine.py": habits.HELPER.encode()})
    at_home, rows = scores_by_check([home], capsys), course.grade(files)
    for name, (_, untouched) in cases.items():
        assert (
            standing(rows[name]) == (at_home[name], "graded")
            or rows[name]["status"] == "needs review"
        ), name
        assert not untouched or standing(rows[name]) == (FULL, "graded"), name
    assert {row["status"] for row in rows.values()} == {"graded", "needs review"}
