"""The general diagnoses, each on an answer that no exercise lists as a known mistake."""

import functools
import json
import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlnotes
from mlnotes import CheckFailed, check, hint, yours
from mlnotes.checking import Exercise, Extreme, confirm, examine
from mlnotes.checking.bytecode import is_blank
from mlnotes.exercises import find, session
from mlnotes.exercises.inputs import floats, regressions
from tests.solutions import define


def bare(name, **changes):
    """The exercise with no particular mistakes, so that only the general diagnoses speak."""
    fields = {"cases": regressions, "hints": ("", "", ""), "mistakes": [], "also_right": bare}
    return Exercise(getattr(mlnotes, name), **fields | changes)


def written(body, before="", signature="X, y, theta"):
    lines = "\n".join(f"    {line}" for line in body.splitlines())
    return define(f"import math\nimport numpy as np\n{before}\ndef f({signature}):\n{lines}")["f"]


def gradient(X, y, theta):
    return (X @ theta - y) @ X / len(y)


@pytest.fixture(autouse=True)
def fresh_session(monkeypatch):
    monkeypatch.setattr(session, "_passed", {})
    session._hints_given.clear()


G = "X.T @ (X @ theta - y) / len(y)"
LOOP = "g = 0\nfor i in {}:\n    g {} (X[i] @ theta - y[i]) * X[i] / len(y)\n{}return g"


@pytest.mark.parametrize(
    ("body", "before", "mistake", "words"),
    [
        ("raise NotImplementedError()", "", "not_started", "not started"),
        ('"""Docs."""\npass', "", "not_started", "not started"),
        (f"g = {G}\nraise NotImplementedError()", "", "placeholder_left", "Delete that line"),
        (f"return ___ * {G}", "___ = 1", "gap_left", "Line 5, in f: return ___ *"),
        ("return [X.___() for _ in y]", "", "gap_left", "marks a gap"),
        ("return g(X)", "def g(X): return ___", "gap_left", "Line 3, in g"),
        (f"g = {G}", "", "returned_none", "End the function with return"),
        (f"print({G})", "", "returned_none", "print only shows"),
        (f"return {G}, 1.0", "", "result_count", "return it alone"),
        (f"return ({G})[:, None]", "", "extra_axis", "shape (2, 1)"),
        (f"return ({G})[:-1]", "", "last_missing", "one short"),
        (f"return ({G}).sum", "", "not_numbers", "a function"),
        (f"g = {G}\ny -= 1\nreturn g", "", "changed_argument", "caller's y"),
        (f"return 3 * {G}", "", "factor", "3 times the expected"),
        (f"return {G} * len(y)", "", "factor", "multiplied by len(X)"),
        (f"return -{G}", "", "sign", "wrong sign"),
        (f"return np.round({G}, 2)", "", "rounded", "all its digits"),
        (f"return ({G}).astype(int)", "", "truncated", "fractions"),
        ("return X.T @ (X @ theta - y) / m", "m = 47", "reads_global", "len(X) in place of m"),
        (
            "return A.T @ (A @ theta - b) / len(b)",
            "A, b = np.eye(2), np.ones(2)",
            "reads_global",
            "the argument X in place of A",
        ),
        (f"total.append({G})\nreturn sum(total)", "total = []", "keeps_state", "between calls"),
        (f"return {G} / 0", "", "not_finite", "inf"),
        (f"return np.sqrt(-abs({G}))", "", "not_finite", "nan"),
        ("return X @ (X @ theta - y)", "", "matrix_product_shapes", "return X @ (X @ theta - y)"),
        ("return X.T * theta", "", "shapes_do_not_broadcast", "X is (3, 2), theta is (2,)"),
        ("return X ^ y[:, None] @ [theta]", "", "caret", "**"),
        ("return math.exp(X @ theta - y)", "", "array_as_number", "np.exp"),
        ("return np.max(0, X @ theta - y)", "", "max_for_maximum", "np.maximum"),
        ("return X[0 < y & y < 5]", "", "comparison_needs_brackets", "(a < b) & (b < c)"),
        ("return x @ theta", "", "undefined_name", "Nothing is called x"),
        ("raise SystemExit(X)", "", "exception", "SystemExit"),
        (
            "return X.T @ (theta[0] + theta[1] * X[:, 1] - y) / len(y)",
            "",
            "two_parameters_only",
            "two columns",
        ),
        (LOOP.format("range(len(y))", "+=", "    "), "", "first_example_only", "inside the loop"),
        (LOOP.format("range(len(y))", "=", ""), "", "last_example_only", "+="),
        (LOOP.format("range(1, len(y))", "+=", ""), "", "skips_first_example", "from 0"),
        (LOOP.format("range(len(y) - 1)", "+=", ""), "", "skips_last_example", "left out"),
        ("return np.sum(X @ theta - y) * X.sum(axis=0)", "", "one_example_only", "one row"),
        ("return X.T @ y", "", "unused_argument", "theta"),
        (f"return np.sin({G})", "", None, "differs"),
        (
            "return secret(X, y, theta)",
            "from mlnotes import compute_gradient as secret",
            "calls_reference",
            "course's own",
        ),
    ],
)
def test_general_diagnosis(body, before, mistake, words):
    verdict = examine(bare("compute_gradient"), written(body, before))
    assert (verdict.passed, verdict.mistake) == (False, mistake), verdict.text
    assert words in " ".join(verdict.text.split())


class Callable:
    def __call__(self, *arguments):
        return gradient(*arguments)


def noisy(X, y, theta):
    print("here", file=sys.stderr)
    warnings.warn("careful", stacklevel=1)
    return list(gradient(X, y, theta))


@pytest.mark.parametrize(
    "answer",
    [
        Callable(),
        noisy,
        functools.partial(gradient),
        lambda a, b, c: tuple(gradient(a, b, c).astype(np.float32)),
        lambda X, y, t: (slope for slope in gradient(X, y, t)),
        lambda X, y, t: mlnotes.numerical_gradient(
            lambda t: mlnotes.compute_cost(X, y, t), t, 1e-5
        ),
    ],
)
def test_any_right_answer_passes_quietly(answer, capsys):
    assert check("compute_gradient", answer) is None
    assert capsys.readouterr() == ("✓ compute_gradient: right on all 5 cases.\n", "")


@given(st.floats(-50, 50).filter(lambda factor: abs(factor - 1) > 1e-3), st.integers(0, 1000))
def test_no_multiple_of_the_answer_passes(factor, seed):
    answer = lambda *arguments: factor * gradient(*arguments)  # noqa: E731
    assert not examine(find("compute_gradient"), answer, seed).passed


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3) | st.just(len),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@given(ANYTHING, st.sampled_from(["compute_gradient", "gradient_descent", "steps_to_settle"]))
def test_whatever_is_returned_gets_an_explanation(value, name):
    with pytest.raises(CheckFailed, match=f"✗ {name}"):
        check(name, lambda *_: value)
    assert not confirm(find(name), [value] * 5)


def test_several_results_are_told_apart_and_the_first_wrong_step_is_named():
    def descent(X, y, theta, alpha, iters, flip=False):
        costs = []
        for step in range(iters):
            theta = theta - alpha * gradient(X, y, theta)
            costs.append(mlnotes.compute_cost(X, y, theta) + (step == 3 and not flip))
        return (costs, theta) if flip else (theta, costs)

    text = examine(find("gradient_descent"), descent).text
    assert "your costs are wrong; your theta is right" in text and "departs at step 4" in text
    flipped = functools.partial(descent, flip=True)
    assert examine(find("gradient_descent"), flipped).mistake == "result_order"
    assert examine(find("gradient_descent"), lambda *a: flipped(*a)[1]).mistake == "result_count"


@pytest.mark.parametrize(
    ("helper", "words"),
    [("raise NotImplementedError()", "not started"), (f"return 2 * {G}", "exactly twice")],
)
def test_a_fault_in_an_earlier_answer_is_traced_to_it(helper, words):
    before = f"def compute_gradient(X, y, theta):\n    {helper}"
    answer = written("return theta - a * compute_gradient(X, y, theta)", before, "X, y, theta, a")
    verdict = examine(find("descent_step"), answer)
    assert verdict.mistake == "earlier_answer" and words in verdict.text


def test_a_right_earlier_answer_that_returns_a_list_is_pointed_out():
    before = f"def compute_gradient(X, y, theta):\n    return list({G})"
    answer = written("return theta - a * compute_gradient(X, y, theta)", before, "X, y, theta, a")
    assert examine(find("descent_step"), answer).mistake == "earlier_answer_differs"


def test_underscores_that_are_no_gap_do_no_harm():
    answer = written(f"# return ___\n_, ___ = '___', {G}\nreturn ___\nreturn X.___")
    assert examine(find("compute_gradient"), answer).passed


@pytest.mark.parametrize("body", ["while True:\n    pass", "return 0", "return -1", "return True"])
def test_a_short_answer_is_not_taken_for_a_blank(body):
    assert not is_blank(written(f'"""Docs."""\n{body}'))


def test_an_interrupt_names_the_case_that_was_running():
    answer = written(f"if len(y) == 7:\n    raise KeyboardInterrupt\nreturn {G}")
    verdict = examine(find("compute_gradient"), answer)
    assert verdict.mistake == "interrupted" and "case 3" in verdict.text


def test_overflow_on_extreme_input_passes_with_a_remark():
    cases = lambda rng: [{"y": floats([1, -1]), "score": rng.normal(size=2)}]  # noqa: E731
    extreme = Extreme({"y": floats([1]), "score": floats([-800])}, "it overflows")
    exercise = bare("logistic_loss", cases=cases, extremes=[extreme])
    plain = examine(exercise, lambda y, score: np.log(1 + np.exp(-y * score)))
    careful = examine(exercise, lambda y, score: np.logaddexp(0, -y * score))
    assert plain.passed and "it overflows" in plain.text
    assert careful.passed and "it overflows" not in careful.text


def test_evidence_from_the_visible_cases_does_not_satisfy_the_grader():
    exercise = find("compute_gradient")
    evidence = json.loads(json.dumps(examine(exercise, gradient, seed=5).evidence))
    assert confirm(exercise, evidence, seed=5)
    assert not confirm(exercise, evidence, seed=6)
    assert not confirm(exercise, examine(exercise, gradient).evidence, seed=5)


@pytest.mark.parametrize("typed", ["b", "B", " (b) ", "b."])
def test_a_letter_is_read_as_people_type_it(typed):
    assert examine(find("which_way"), typed).passed


@pytest.mark.parametrize("typed", ["ab", "z", 2, ["b"]])
def test_what_is_not_a_letter_is_refused(typed):
    assert examine(find("which_way"), typed).mistake == "not_an_option"


def test_hints_climb_and_then_stay(capsys):
    shown = []
    for _ in range(4):
        hint("compute_gradient")
        shown.append(capsys.readouterr().out)
    assert [text[:11] for text in shown] == [f"Hint {step} of 3" for step in (1, 2, 3, 3)]
    assert "___" in shown[2] and "___" not in shown[0] + shown[1]


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(LookupError, match='Did you mean "compute_gradient"'):
        check("compute_gradeint", gradient)


@pytest.mark.filterwarnings("ignore:careful")
def test_yours_follows_the_latest_check(capsys):
    assert repr(yours.compute_gradient) == "the course's compute_gradient"
    check("compute_gradient", noisy)
    capsys.readouterr()
    result = yours.compute_gradient(floats([[1, 2]]), theta=floats([1, 1]), y=floats([0]))
    assert repr(yours.compute_gradient) == "your compute_gradient"
    assert isinstance(result, np.ndarray) and result.tolist() == [3, 6]
    assert capsys.readouterr() == ("", "")
    with pytest.raises(CheckFailed):
        check("compute_gradient", lambda *arguments: yours.compute_gradient(*arguments))
    assert not yours.compute_gradient.is_yours


def test_a_plain_script_checks_on_any_console_and_loads_nothing_heavy(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    script = (
        "import sys, mlnotes; mlnotes.check('which_way', 'b')\n"
        "from mlnotes.exercises import find, lessons, of_lesson\n"
        "[find(name) for lesson in lessons()[:11] for name in of_lesson(lesson)]\n"
        "assert not hasattr(mlnotes.yours, 'misspelt_name')\n"
        "mlnotes.progress()._repr_html_()\n"
        "heavy = 'matplotlib ipywidgets nbgrader IPython pandas sklearn scipy'.split()\n"
        "print(sys.modules.keys() & heavy)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"which_way: right" in printed and printed.strip().endswith(b"set()")
