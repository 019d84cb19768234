"""The course's own test cells, whose evidence the grader judges again."""

import pytest

from mlnotes.course.lessons import blank, lesson_names, solution
from mlnotes.grading.running import pool
from tests.grading.running.notebooks import CAN_CONFINE, answer, demonstration, graded, points, run
from tests.solutions import sources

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
def results(run_warm):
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
    return run_warm({name: [IMPORTS, *cells] for name, cells in notebooks.items()})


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


def test_an_endless_answer_is_told_its_case(run_warm):
    result = run_warm({"a": [IMPORTS, gradient("while True: y = y"), TEST]}, seconds=0.5)["a"]
    assert result.cells["t"].mistake == "timeout"
    assert "ran out of time while running case 1" in result.cells["t"].text


def test_every_solution_earns_full_marks_and_every_blank_none(run_warm):
    names = lesson_names()
    for name, result in run_warm({name: solution(name).cells for name in names}).items():
        assert [cell.text for cell in result.cells.values() if not cell.passed] == [], name
        assert result.trouble is None, name
    for name, result in run_warm({name: blank(name).cells for name in names}).items():
        assert not any(points(result).values()), name


def test_an_early_lesson_runs_without_scikit_learn():
    probe = "import sys  # for no models\n'sklearn' in sys.modules"
    assert run({"a": [IMPORTS, RIGHT, TEST, probe]})["a"].outputs == {3: "False\n"}


LATE_LESSON = [
    answer("import sys\nloaded = 'sklearn' in sys.modules"),
    answer("import numpy as np"),
    *map(answer, sources("12_logistic_regression").values()),
    graded("t", 'check("logistic_gradient", logistic_gradient)'),
    graded("loaded", "assert loaded"),
]
THREADS = graded(
    "threads",
    "from sklearn.cluster import KMeans; KMeans(2).fit(np.eye(3))\n"
    "from threadpoolctl import threadpool_info\n"
    "assert {library['num_threads'] for library in threadpool_info()} == {1}",
)


@pytest.mark.skipif(not CAN_CONFINE, reason="this machine has no sandbox")
def test_scikit_learn_is_loaded_before_the_fork_at_no_cost_to_the_limits():
    """Its import takes more time and more memory than these limits allow."""
    cells = [*LATE_LESSON, answer(f"open({__file__!r})"), answer("b'x' * 200_000_000")]
    result = run({"a": cells}, seconds=1, memory=50_000_000)["a"]
    assert points(result) == {"t": 1, "loaded": 1}
    assert "PermissionError" in result.outputs[len(LATE_LESSON)]
    assert result.trouble == "the answer to answer used too much memory"


@pytest.mark.skipif(not CAN_CONFINE, reason="this machine has no sandbox")
def test_scikit_learn_finds_its_thread_pools_in_the_sandbox():
    result = run({"a": [*LATE_LESSON, THREADS, answer(f"open({__file__!r})")]})["a"]
    assert points(result) == {"t": 1, "loaded": 1, "threads": 1}
    assert "PermissionError" in result.outputs[len(LATE_LESSON) + 1]


def test_scikit_learn_is_loaded_before_the_clock_starts_where_there_is_no_fork(monkeypatch):
    monkeypatch.setattr(pool, "CAN_FORK", False)
    result = run({"a": [*LATE_LESSON, THREADS]}, confined=False)["a"]
    assert points(result) == {"t": 1, "loaded": 1, "threads": 1}
