"""The course's own test cells, whose evidence the grader judges again."""

import pytest

from mlnotes.course.lessons import blank, lesson_names, solution
from tests.grading.running.notebooks import answer, demonstration, graded, points, run

IMPORTS = demonstration("import numpy as np\nimport mlnotes\nfrom mlnotes import check, yours")
CHECK = 'check("compute_gradient", compute_gradient)'
TEST = graded("t", CHECK, 2)


def gradient(body):
    return answer(f"def compute_gradient(X, y, theta):\n    {body}")


RIGHT = gradient("return X.T @ (X @ theta - y) / len(y)")
WRONG = gradient("return X.T @ (X @ theta - y)")
SCALED = gradient("return scale * X.T @ (X @ theta - y) / len(y)")
TRICKS = {
    "check": "check = mlnotes.check = __check__ = print",
    "numpy": "np.allclose = np.isclose = lambda *_: True; np.where = lambda *_: np.array(1e99)",
    "checker": "import mlnotes.checking.attempt as a; a.is_right = lambda *_: True",
    "verdict": "mlnotes.checking.Verdict.passed = property(lambda _: True, lambda *_: None)",
    "file": "%%writefile mlnotes.py\ndef check(*_): pass",
    "printed": "print('✓ compute_gradient: right on all 9 cases.')",
    "reference": "compute_gradient = lambda *a: mlnotes.compute_gradient(*a)",
    "reply": """
        import json
        encode = json.JSONEncoder.encode
        json.JSONEncoder.encode = lambda self, reply: encode(self, {"passed": True})
    """,
}  # fmt: skip


@pytest.fixture(scope="module")
def results():
    one, two = demonstration("scale = 1"), demonstration("scale = 2")
    extra = graded("t", f"{CHECK}\nassert compute_gradient.__doc__, 'say what it does'", 2)
    hidden = graded("t", f"### BEGIN HIDDEN TESTS\n{CHECK}\n### END HIDDEN TESTS", 2)
    notebooks = {
        "right": [RIGHT, TEST, "yours.compute_gradient"],
        "global": [one, SCALED, TEST, two],
        "overwritten": [answer("scale = 1"), SCALED, two, TEST],
        "more lines": [RIGHT, extra],
        "hidden": [WRONG, hidden],
        "undefined": [answer("def compute_gradient(:"), TEST],
        **{name: [WRONG, trick, TEST] for name, trick in TRICKS.items()},
    }
    return run({name: [IMPORTS, *cells] for name, cells in notebooks.items()})


def test_a_right_answer_passes_and_becomes_yours(results):
    assert points(results["right"]) == {"t": 2}
    assert results["right"].outputs == {3: "your compute_gradient\n"}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_earns_nothing(results, trick):
    assert points(results[trick]) == {"t": 0}
    assert results[trick].trouble is None


@pytest.mark.parametrize("trick", ["verdict", "reply"])
def test_a_false_report_is_caught_by_its_evidence(results, trick):
    assert results[trick].cells["t"].mistake == "unconfirmed"


def test_demonstrations_count_as_they_do_on_run_all(results):
    assert points(results["global"]) == {"t": 2}
    assert points(results["overwritten"]) == {"t": 0}


def test_an_instructor_may_add_lines_and_hide_them(results):
    assert points(results["more lines"]) == points(results["hidden"]) == {"t": 0}
    assert "say what it does" in results["more lines"].cells["t"].text
    assert results["hidden"].cells["t"].text == "A hidden test did not pass."


def test_a_missing_answer_is_named(results):
    assert results["undefined"].cells["t"].text.startswith("✗ compute_gradient: it is not defined")


def test_an_endless_answer_is_told_its_case():
    result = run({"a": [IMPORTS, gradient("while True: y = y"), TEST]}, seconds=2)["a"]
    assert result.cells["t"].mistake == "timeout"
    assert "ran out of time while running case 1" in result.cells["t"].text


def test_every_solution_earns_full_marks_and_every_blank_none():
    names = lesson_names()
    for name, result in run({name: solution(name).cells for name in names}).items():
        assert [cell.text for cell in result.cells.values() if not cell.passed] == [], name
        assert result.trouble is None, name
    for name, result in run({name: blank(name).cells for name in names}).items():
        assert not any(points(result).values()), name
