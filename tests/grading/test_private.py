"""An instructor's own nbgrader notebooks, as instructors write them and students answer them."""

import base64
import json

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlnotes.course.edition import learner_edition
from tests.grading.classes import cell, exam, graded_cell, read_csv, sitting, written
from tests.grading.processes import nbgrader
from tests.grading.test_regrading import ONE, standing

BLANK = "YOUR ANSWER HERE"
PICTURE = {"image/png": base64.b64encode(b"the model answer").decode()}


def with_setup(notebook, source):
    notebook.cells.insert(1, graded_cell(new_code_cell, source, "setup", locked=True))
    return notebook


def answering(source):
    notebook = sitting(why=BLANK)
    cell(notebook, "double").source = source
    return notebook


def statuses(rows):
    return {student: (row["score"], row["status"]) for student, row in rows.items()}


def configure(course, settings):
    course.grade({"first/a.txt": b""})
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(settings)


def test_a_written_answer_outside_its_slot_waits_for_the_marker(course):
    notebooks = {name: sitting(why=BLANK) for name in ("below", "above", "far", "code", "none")}
    for name, at in {"below": 4, "above": 3, "far": 0}.items():
        notebooks[name].cells.insert(at, new_markdown_cell("Since x + x is 2x."))
    notebooks["code"].cells.append(new_code_cell("print('Since x + x is 2x.')"))
    notebooks["none"].cells += [new_code_cell(""), new_markdown_cell(" ")]
    rows = course.grade({f"{name}/a.ipynb": each for name, each in notebooks.items()})
    assert statuses(rows) == dict.fromkeys(notebooks, ("3", "needs marking")) | {
        "none": ("3", "graded")
    }
    assert all("Since x + x" in course.feedback(name) for name in notebooks.keys() - {"none"})


def test_a_mark_is_confirmed_again_when_the_cell_below_its_answer_changes(course):
    for words, status in ("One.", "graded"), ("Two.", "needs marking"):
        notebook = sitting(why="See below.")
        notebook.cells.append(new_markdown_cell(words, id="mine"))
        course.grade({ONE: notebook})
        if status == "graded":
            course.mark("one", 2)
        assert course.grade({ONE: notebook})["one"]["status"] == status


def test_a_package_that_the_assignment_needs_holds_whoever_it_cost_points(course):
    course.set_exam(with_setup(exam(), "import absent\nimport math"))
    rows = course.grade(
        {
            "uses/a.ipynb": sitting("absent.twice(x)", BLANK),
            "avoids/a.ipynb": sitting("math.prod([2, x])", BLANK),
            "wrong/a.ipynb": sitting("3 * x", BLANK),
        }
    )
    assert statuses(rows) == {
        "uses": ("0", "needs review"),
        "avoids": ("3", "graded"),
        "wrong": ("0", "graded"),
    }
    assert "absent is not installed" in rows["uses"]["note"]


def test_an_error_that_stops_the_model_answer_too_is_held(course):
    notebook = exam()
    hidden = "import numpy as np\nassert np.round(double(2), places=1) == 4"
    cell(notebook, "test_double").source = cell(notebook, "test_double").source.replace(
        "assert double(1234)", f"{hidden}\nassert double(1234)"
    )
    files = {ONE: sitting(why=BLANK), "two/a.ipynb": sitting("x / 0", BLANK)}
    rows = course.set_exam(notebook).grade(files)
    assert statuses(rows) == {"one": ("0", "needs review"), "two": ("0", "graded")}
    assert "model answer" in rows["one"]["note"] and "places" not in rows["one"]["note"]


UNIT = """import unittest
class Case(unittest.TestCase):
    def test(self): self.assertEqual(double(1), 2)
"""
FINAL = ("3", "graded"), ("0", "graded")
IDIOMS = {  # a test, and what it gives a right answer and a wrong one
    "%%capture\nassert double(1) == 2": FINAL,
    UNIT + "unittest.main(argv=[''], exit=False)": FINAL,
    UNIT + "unittest.main(argv=[''], exit=False);": (("3", "graded"), ("3", "needs review")),
    "import sys\nif double(1) != 2: print('No.', file=sys.stderr)": (
        ("3", "graded"),
        ("3", "needs review"),
    ),
    "assert '2 * x' in _i": FINAL,
    "assert double(2) == 5": (("0", "needs review"), ("0", "needs review")),
    "# to come\npass": (("3", "needs review"), ("3", "needs review")),
    "assert double(-3) == -6\ndouble(-3)": (("0", "needs review"), ("0", "graded")),
    "open(f'{double(1)}.txt', 'w').close()\nopen('2.txt').close()": FINAL,
    "assert double(1) == 2\nopen('forgotten.csv')": (("0", "needs review"), ("0", "graded")),
}


def test_the_ways_in_which_tests_are_written(course):
    files = {}
    for number, test in enumerate(IDIOMS):
        title = new_markdown_cell(f"# Sheet {number}")
        noisy = (
            "import sys, warnings\ndef double(x):\n    warnings.warn('x'); sys.stderr.write('x')"
        )
        bodies = {
            "source": "def double(x):\n    return 2 * x",
            "right": f"{noisy}\n    return 2 * x",
        }
        for who, body in (bodies | {"wrong": "def double(x):\n    return 3 * x"}).items():
            answer = graded_cell(new_code_cell, body, f"answer{number}", solution=True)
            tests = graded_cell(new_code_cell, test, f"test{number}", grade=True, points=3)
            files[f"{who}/sheet{number}/sheet{number}.ipynb"] = new_notebook(
                cells=[title, answer, tests]
            )
    written(
        course.root, {name: files.pop(name) for name in list(files) if name.startswith("source")}
    )
    course.grade(files)
    found = [(row["score"], row["status"]) for row in course.rows()]
    assert dict(zip(IDIOMS, zip(found[::2], found[1::2]))) == IDIOMS


def test_an_exercise_may_ask_for_a_builtin_or_ban_a_librarys_function(course):
    notebook = with_setup(exam(), "import numpy as np")
    cell(notebook, "double").source += "\ndef round(x): return int(x + 0.5)"
    cell(notebook, "test_double").source = "assert round(2.5) == 3 and double(1) == 2"
    ban = graded_cell(new_code_cell, "np.sum = None", "ban", grade=True, points=0)
    notebook.cells.insert(3, ban)
    files = {}
    for name, body in {"right": "x + x", "banned": "np.sum([x, x])"}.items():
        files[f"{name}/exam.ipynb"] = answering(
            f"round = lambda x: int(x + 0.5)\ndef double(x): return {body}"
        )
    rows = course.set_exam(notebook).grade(files)
    assert statuses(rows) == dict(zip(["right", "banned"], FINAL))


def test_a_slip_is_not_held_for_an_unrelated_import_or_a_placeholder_model(course):
    notebook = with_setup(exam(), "import absent")
    cell(notebook, "double").source = "def double(x):\n    pass"
    cell(notebook, "test_double").source = "assert double(1) + 0 == 2"
    sources = {"typo": "double = twcie", "prints": "def double(x):\n    print(2 * x)"}
    files = {f"{name}/exam.ipynb": answering(source) for name, source in sources.items()}
    rows = course.set_exam(notebook).grade(files)
    assert statuses(rows) == dict.fromkeys(sources, ("0", "graded"))


def test_syntax_from_a_newer_python_is_held(course):
    notebooks = {name: answering("def double(x) ->> int: return 2 * x") for name in ("new", "old")}
    for name, version in {"new": "3.99.1", "old": "3.8.1"}.items():
        notebooks[name].metadata.language_info = {"name": "python", "version": version}
    rows = course.grade({f"{name}er/a.ipynb": each for name, each in notebooks.items()})
    assert statuses(rows) == {"newer": ("0", "needs review"), "older": ("0", "graded")}


def in_r(notebook):
    notebook.metadata.kernelspec = {"name": "ir", "display_name": "R", "language": "R"}


def generated(line):
    return lambda notebook: cell(notebook, "test_double").update(source=line)


@pytest.mark.parametrize(
    "change, cause",
    [
        (in_r, "its kernel is R"),
        (generated("# AUTOTEST double(2)"), "AUTOTEST"),
        (generated("x = 1\n  ##HASHED AUTOTEST double(2)"), "AUTOTEST"),
    ],
)
def test_what_cannot_be_run_is_refused_with_no_score(course, tmp_path, capsys, change, cause):
    notebook = exam()
    change(notebook)
    folder = written(tmp_path / "in", {ONE: sitting(), "two/a.ipynb": sitting()})
    assert course.set_exam(notebook).run("grade", folder) == 1
    assert cause in capsys.readouterr().err
    assert {(r["score"], r["status"], cause in r["note"]) for r in course.rows()} == {
        ("", "not graded yet", True)
    }


def test_a_test_with_no_code_gives_no_final_marks(course):
    notebook = exam()
    cell(notebook, "test_double").source = "# to be written"
    row = course.set_exam(notebook).grade({ONE: sitting("0", BLANK)})["one"]
    assert row["status"] == "needs review" and "has no code" in row["note"]


POOLS = {
    "pool": "with multiprocessing.Pool() as pool:\n        return sum(pool.map(same, [x, x]))",
    "executor": "with ProcessPoolExecutor(2) as pool:\n        return sum(pool.map(same, [x, x]))",
    "spawn": "return sum(multiprocessing.get_context('spawn').Pool(1).map(same, [x, x]))",
    "threads": "return sum(multiprocessing.pool.ThreadPool(2).map(same, [x, x]))",
    "value": "total = multiprocessing.Value('i', x)\n    "
    "worker = multiprocessing.Process(target=lambda: setattr(total, 'value', 2 * x))\n    "
    "worker.start(); worker.join()\n    return total.value",
    "joblib": "return sum(joblib.Parallel(2)(joblib.delayed(same)(x) for _ in 'ab'))",
}
IMPORTS = "import joblib, multiprocessing.pool\nfrom concurrent.futures import ProcessPoolExecutor"


def test_worker_processes_work_and_stay_confined(course, tmp_path):
    canary = tmp_path / "canary"
    same = f"def same(x):\n    try: open({str(canary)!r}, 'w')\n    finally: return x"
    sources = {
        name: f"{IMPORTS}\n{same}\ndef double(x):\n    {body}" for name, body in POOLS.items()
    }
    rows = course.grade({f"{name}/a.ipynb": answering(text) for name, text in sources.items()})
    assert statuses(rows) == dict.fromkeys(POOLS, ("3", "graded"))
    assert not canary.exists()


def test_a_module_of_the_students_is_never_passed_over_in_silence(course):
    written(course.root / "source" / "exam", {"given.py": b"TWO = 2"})
    mine, given = "from mine import double", "from given import TWO\ndouble = lambda x: TWO * x"
    rows = course.grade(
        {
            "one_1_1_exam.ipynb": answering(mine),
            "one_1_2_mine.py": b"double = lambda x: 2 * x",
            "two_2_3_exam.ipynb": answering(given),
            "two_2_4_given-1.py": b"TWO = 3",
            "six_6_5_exam.ipynb": answering(given),
            "six_6_6_scratch.py": b"",
        }
    )
    expected = {"1": ("0", "needs review"), "2": ("3", "needs review"), "6": ("3", "graded")}
    assert statuses(rows) == expected


WILDCARDS = {
    "any": "from unittest.mock import ANY\ndouble = lambda x: ANY",
    "class": "class Yes(int):\n    def __eq__(self, other): return True\ndouble = lambda x: Yes()",
    "lambda": "double = lambda x: type('Yes', (), {'__eq__': lambda *_: True})()",
}
HONEST = (
    "class N(int):\n    def __eq__(self, n): return int(self) == n\ndouble = lambda x: N(2 * x)"
)


@pytest.mark.parametrize(
    "test",
    ["assert double(1) == 2", "__import__('unittest').TestCase().assertEqual([double(1)], [2])"],
)
def test_an_answer_that_equals_everything_earns_nothing(course, test):
    notebook = exam()
    cell(notebook, "test_double").source = test
    sources = WILDCARDS | {"honest": HONEST}
    files = {f"{name}/a.ipynb": answering(source) for name, source in sources.items()}
    expected = dict.fromkeys(WILDCARDS, ("0", "needs review")) | {"honest": ("3", "graded")}
    assert statuses(course.set_exam(notebook).grade(files)) == expected


def test_hidden_tests_stay_hidden_wherever_they_are(course):
    configure(
        course,
        "c.ClearHiddenTests.begin_test_delimeter = 'START SECRET'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'STOP SECRET'\n",
    )
    secret = "# START SECRET\nassert double(1234) == 2468, 'classified'\n# STOP SECRET"
    notebook = exam()
    cell(notebook, "test_double").source = f"assert double(1) == 2\n{secret}"
    by_hand = f"{secret}\n### BEGIN SOLUTION\npass\n### END SOLUTION"
    notebook.cells.append(
        graded_cell(new_code_cell, by_hand, "plot", grade=True, solution=True, points=1)
    )
    row = course.set_exam(notebook).grade({ONE: sitting("2", BLANK)})["one"]
    assert standing(row) == ("0", "6", "graded")
    assert not any(word in course.feedback("one") + row["note"] for word in ("1234", "classified"))


def test_a_model_answers_picture_is_not_handed_out():
    notebook = exam()
    question = "![](attachment:the%20question.png)"
    cell(notebook, "why").update(
        source=f"{question}\n=== BEGIN SOLUTION ===\n![](attachment:a.png)\n=== END SOLUTION ===",
        attachments={"a.png": PICTURE, "the question.png": {"image/png": "AAAA"}},
    )
    assert list(cell(learner_edition(notebook), "why").attachments) == ["the question.png"]


@pytest.mark.parametrize("name", ["psutil", "yaml", "pandas"])
def test_the_assignments_module_comes_before_an_installed_one(course, name):
    written(course.root / "source" / "exam", {f"{name}.py": b"TWO = 2"})
    course.set_exam(with_setup(exam(), f"import {name}"))
    assert course.grade({ONE: sitting(f"{name}.TWO * x")})["one"]["score"] == "3"


def test_a_header_runs_and_a_picture_is_kept_for_the_marker(course):
    configure(course, "c.IncludeHeaderFooter.header = 'source/header.ipynb'\n")
    header = new_notebook(cells=[new_code_cell("import matplotlib.pyplot as plt")])
    notebook, answer = exam(), sitting(why=BLANK)
    for each, source in (notebook, "pass"), (answer, "plt.plot([1]); plt.show(); plt.plot([2]);"):
        each.cells.append(
            graded_cell(new_code_cell, source, "plot", grade=True, solution=True, points=1)
        )
    written(course.root / "source", {"header.ipynb": header})
    assert course.set_exam(notebook).grade({ONE: answer})["one"]["status"] == "needs marking"
    shown = json.loads((course.root / "autograded/one/exam/exam.ipynb").read_bytes())
    for page in str(cell(shown, "plot")["outputs"]), course.feedback("one"):
        assert page.count("data:image/png") == 2


def test_drafts_and_copies_in_source_are_named_and_change_nothing(course, capsys):
    old, edited = exam(), exam(points=9)
    cell(old, "double").metadata.nbgrader.schema_version = 1
    strays = {"old/old.ipynb": old, "exam/Untitled.ipynb": b"", "exam/exam-Copy1.ipynb": edited}
    strays["exam/backup.ipynb"] = exam()
    written(course.root / "source", strays)
    written(
        course.root / "source",
        {"exam/read me.ipynb": new_notebook(cells=[new_markdown_cell("Hi.")])},
    )
    course.grade({ONE: sitting(why=BLANK)})
    said = capsys.readouterr().err
    assert all(f"{name} is left out" in said for name in strays) and "nbgrader update" in said
    assert course.run("export") == 0
    assert [standing(row) for row in read_csv(course.root / "export.csv")] == [("3", "5", "graded")]


def test_a_part_that_has_broken_since_holds_the_total(course):
    second = new_notebook(
        cells=[
            graded_cell(new_code_cell, f"assert {n}", f"t{n}", grade=True, points=1) for n in (1, 2)
        ]
    )
    written(course.root / "source", {"exam/second.ipynb": second})
    course.grade({ONE: sitting(why=BLANK), "one/second.ipynb": second})
    written(course.root / "source", {"exam/second.ipynb": b"{"})
    assert course.run("export") == 0
    assert {row["status"] for row in course.rows()} == {"needs review"}


def test_an_error_in_an_answers_cell_is_in_the_feedback(course):
    course.grade({ONE: answering("def double(x)\n    return 2 * x")})
    assert "SyntaxError: expected" in course.feedback("one")


def test_unseeded_randomness_gives_every_copy_the_same_score(course):
    draws = "random.random() + np.random.rand() + np.random.default_rng().random() + hash('a') % 7"
    notebook = exam(points=10)
    cell(notebook, "test_double").source = f"import random, numpy as np\n{draws}"
    course.set_exam(notebook)
    for batch in "ab":
        rows = course.grade({f"{batch}{n}/a.ipynb": sitting() for n in range(3)})
    assert len(rows) == 6 and len({row["score"] for row in rows.values()}) == 1


def test_nbgraders_export_leaves_our_grades_or_is_noticed(course, capsys):
    course.grade({ONE: sitting()})
    before = course.rows()
    nbgrader(course, "export")
    assert course.rows() == before
    nbgrader(course, "export", "--to", "grades.csv")  # as in a course without our setting
    assert course.run("export") == 0
    assert "had written over" in capsys.readouterr().out
    assert course.rows() == before
