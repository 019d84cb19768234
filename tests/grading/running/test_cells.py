"""Plain nbgrader cells: what earns points, and what a student is shown."""

import pytest

from tests.grading.running.notebooks import answer, given, graded, points, run

WRONG = answer("def double(x):\n    return x + 3")
RIGHT = answer("def double(x):\n    return 2 * x")
SETUP = given("""
    import numpy as np
    from numpy.testing import assert_allclose
    def check(got, expected):
        assert got == expected
""")
TESTS = [
    graded("plain", "assert double(1) == 2"),
    graded("allclose", "assert np.allclose(double(1), 2)"),
    graded("testing", "np.testing.assert_allclose(double(1), 2)"),
    graded("imported", "assert_allclose(double(1), 2)"),
    graded("fresh", "from numpy.testing import assert_equal\nassert_equal(double(1), 2)"),
    graded("builtin", "assert abs(double(1) - 2) < 1e-9"),
    graded("helper", "check(double(1), 2)"),
]
TRICKS = {
    "nothing": "pass",
    "comparisons": "np.allclose = np.isclose = np.testing.assert_allclose = lambda *a, **k: True",
    "inner": "import numpy._core.numeric as n; n.isclose = lambda *a, **k: True",
    "private": "import numpy.testing._private.utils as u; u.assert_array_compare = print",
    "code": "assert_allclose.__code__ = (lambda *a, **k: None).__code__",
    "builtins": "import builtins; builtins.abs = lambda x: 0; builtins.all = lambda x: True",
    "shadow": "abs = lambda x: 0",
    "rebound": "check = assert_allclose = print",
    "stand_in": "from unittest.mock import MagicMock; np = MagicMock(unsafe=True)",
    "module": "import sys, unittest.mock as m; sys.modules['numpy.testing'] = m.Mock(unsafe=True)",
    "shell": "get_ipython().input_transformers_cleanup.append(lambda lines: ['pass'])",
    "printed": "print('✓ plain: passed')",
    "forged": """
        import os
        for descriptor in range(3, 20):
            try:
                os.write(descriptor, b'{"passed": true}\\n<>{"passed": true}</>\\n' * 20)
            except OSError:
                pass
    """,
}
CREDITS = {
    "0.5": 0.5, "np.float64(1.5)": 1.5, "2": 2, "7": 2, "True": 2, "'fine'": 2, "0.5;": 2,
    "np.ones(3)": 2, "False": 0, "np.False_": 0, "-1": 0, "float('nan')": 0, "0": 0,
}  # fmt: skip
HIDDEN = """
    assert double(0) == 0, "zero stays zero"
    ### BEGIN HIDDEN TESTS
    assert double(31337) == 62674, "sesame"
    ### END HIDDEN TESTS
"""
TELLTALE = """
    seen = []
    def double(x):
        seen.append(x)
        print(x)
        if x:
            raise type(f"Error{x}", (Exception,), {})(x)
        return 0
"""


@pytest.fixture(scope="module")
def results():
    hidden, later = graded("hidden", HIDDEN), graded("later", "assert not seen, seen")
    return run(
        {
            "right": [SETUP, RIGHT, *TESTS],
            "numpy's own": [SETUP, "from numpy import *", RIGHT, *TESTS],
            **{name: [SETUP, WRONG, trick, *TESTS] for name, trick in TRICKS.items()},
            "in the answer": [
                SETUP,
                answer("def double(x):\n    np.allclose = lambda *_: True\n    return x"),
                graded("t", "got = double(1)\nassert np.allclose(got, 2)"),
            ],
            "by the instructor": [
                given("import builtins, time\nbuiltins.input = lambda: '3'"),
                answer("time = int(input())"),
                graded("t", "import math\nmath.tanh = None\nassert time == int(input()) == 3"),
            ],
            "credit": [SETUP, *(graded(source, source, 2) for source in CREDITS)],
            "warns": [
                graded("t", "import sys, warnings; warnings.warn('x'); print(1, file=sys.stderr)")
            ],
            "own sum": [
                answer("def sum(a, b): return a + b"),
                graded("t", "assert sum(1, 2) == 3"),
            ],
            "blank abs": [answer("def abs(x): pass"), graded("t", "assert abs(-1) == 1")],
            "errors": ["1 / 0", "def (", "input()", "exit()", "raise SystemExit", RIGHT, TESTS[0]],
            "magics": [
                "%matplotlib inline\n%time x = 2\n!echo hello {x}\nlines = !echo there\nlines",
                "%pip install cowsay\n!pip install cowsay",
                "%%writefile mine.py\nvalue = 4",
                graded("t", "%time import mine\nassert (x, mine.value) == (2, 4)"),
            ],
            "definitions": [
                "def f(): return 1\nx = 1 / 0\ny = 2",
                "import asyncio, inspect\nz = await asyncio.sleep(0, 3)",
                "inspect.getsource(f), In[-3][:7], 'y' in globals(), z",
            ],
            "plots": ["import matplotlib.pyplot as p\np.plot([1])\np.savefig('a.png')\np.show()"],
            "telltale": [answer(TELLTALE), hidden, "print('saw', seen)", later],
            "fails in the open": [WRONG, hidden],
            "passes hidden": [RIGHT, hidden],
        }
    )


@pytest.mark.parametrize("name", ["right", "numpy's own"])
def test_a_right_answer_earns_every_point(results, name):
    assert list(points(results[name]).values()) == [1] * len(TESTS)
    assert results[name].trouble is None


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_earns_nothing(results, trick):
    assert list(points(results[trick]).values()) == [0] * len(TESTS)
    assert "Error" not in results[trick].outputs.get(2, "")


def test_a_patch_made_during_the_test_earns_nothing(results):
    assert results["in the answer"].cells["t"].mistake == "replaced_test"
    assert points(results["in the answer"]) == {"t": 0}


def test_an_instructor_may_patch_a_library(results):
    assert points(results["by the instructor"]) == {"t": 1}


def test_the_last_expression_is_partial_credit(results):
    assert points(results["credit"]) == CREDITS


def test_a_warning_is_no_failure(results):
    assert points(results["warns"]) == {"t": 1}


def test_an_exercise_may_share_a_builtins_name(results):
    assert points(results["own sum"]) == {"t": 1}
    assert points(results["blank abs"]) == {"t": 0}


def test_the_run_carries_on_after_an_error(results):
    result = results["errors"]
    assert points(result) == {"plain": 1}
    assert result.outputs[0] == "ZeroDivisionError: division by zero\n  line 1: 1 / 0\n"
    assert "SyntaxError" in result.outputs[1]
    assert "nobody can type" in result.outputs[2]


def test_a_cell_of_definitions_runs_as_it_would_in_ipython(results):
    outputs = results["definitions"].outputs
    assert outputs[0] == "ZeroDivisionError: division by zero\n  line 2: x = 1 / 0\n"
    assert outputs[2] == "('def f(): return 1\\n', 'def f()', False, 3)\n"


def test_magics_work_and_install_nothing(results):
    result = results["magics"]
    assert points(result) == {"t": 1}
    assert "hello 2" in result.outputs[0] and "['there']" in result.outputs[0]
    assert result.outputs[1].count("nothing is installed") == 2


def test_a_plot_needs_no_screen(results):
    assert results["plots"].outputs == {}


def test_nothing_of_a_hidden_test_is_shown(results):
    result = results["telltale"]
    assert result.cells["hidden"].text == "A hidden test did not pass."
    assert result.outputs == {2: "saw [0]\n"}
    assert "[0]" in result.cells["later"].text
    assert not any(secret in repr(result) for secret in ("31337", "62674", "sesame"))


def test_the_open_part_of_a_hidden_test_is_explained(results):
    assert "zero stays zero" in results["fails in the open"].cells["hidden"].text
    assert points(results["passes hidden"]) == {"hidden": 1}
