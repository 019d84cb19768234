"""Leaving out demonstrations never changes what the learner's code sees."""

from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mlnotes.grading.running.skipping import trim

IMPORTS = "import numpy as np\nfrom mlnotes.plots import descent as plot"
STATEMENTS = [
    "A = [1]", "A = B", "A = [B]", "A = list(B)", "A += [2]", "A.append(3)", "A.append(B)",
    "A[0] = 4", "A[0].append(5)", "del A", "A, B = B, A", "print(A)", "print(A.pop())",
    "A = [n for n in B]", "for A in [B]: pass", "A = f()", "f()", "print(f())", "f = g", "g = f",
    "def f(): return A", "def f(): A.append(6)", "def g(): return f()", "g()", "A = g()",
    "def f():\n    global A\n    A = [7]", "def f(kept=A): kept.append(8)", "f = lambda: B",
    "f = A.pop", "def f(kept=[]):\n    kept.append(9)\n    return kept", "A = eval('B')",
    "class K:\n    A = A\n    def m(self): return B", "A = K.A", "A = K().m()", "f = K().m",
    "globals()['A'] = [0]", "(A := B)", "if A: B = [len(A)]", "f.note = A", "A = f.note",
]  # fmt: skip
names = st.sampled_from("abc")
statements = st.builds(
    lambda text, a, b: text.replace("A", a).replace("B", b),
    st.sampled_from(STATEMENTS),
    names,
    names,
)


def seen_by_learner(sources, optional):
    namespace, seen = {"print": lambda *_: None}, []
    for source, skippable in zip(sources, optional):
        with suppress(Exception):
            exec(source, namespace)
        if not skippable and source.startswith("seen ="):
            seen.append(repr(namespace.pop("seen", "an error")))
    return seen


@settings(max_examples=1000)
@example([("a = eval('b')", True), ("a.append(3)", True)], "b")
@given(
    st.lists(st.tuples(statements, st.sampled_from([True, True, False])), max_size=12),
    st.sampled_from(["a", "b", "f()", "g()"]),
)
def test_the_learner_sees_what_run_all_would_show(cells, probe):
    start = [(source, True) for source in ("a = [0]", "b = [1]", "c = [2]", "def f(): return c")]
    sources, optional = zip(*start, *cells, (f"seen = {probe}", False))
    assert seen_by_learner(trim(sources, optional), optional) == seen_by_learner(sources, optional)


def kept(demonstration, *own):
    sources = [IMPORTS, demonstration, *own]
    return trim(sources, [True, True] + [False] * len(own))[1]


@pytest.mark.parametrize(
    "own",
    [
        "def cost(X, y):\n    '''In the dir, at random.'''\n    return np.sum(X @ y)",
        "%matplotlib inline\n!ls",
        "def cost(X, y:",
        "X = np.ones(3)",
        "for _ in range(3): print(np.random.default_rng(0).normal())",
    ],
)
def test_a_demonstration_that_nothing_reads_is_skipped(own):
    assert kept("X = np.eye(2)\nplot.draw(X, title='a random forest')", own) == ""


@pytest.mark.parametrize("own", ["def cost(y): return X @ y\ncost(1)", "%timeit X @ X", "X += 1"])
def test_only_the_statements_that_matter_are_kept(own):
    demonstration = "X = np.eye(2)\nother = 1\nplot.draw(X, np.ones(2))\nnp.fill_diagonal(X, 0)"
    assert kept(demonstration, own) == "X = np.eye(2)\nnp.fill_diagonal(X, 0)"


@pytest.mark.parametrize("own", ["eval('X')", "globals()", "%who", "_", "x" * 60_000])
def test_in_doubt_everything_runs(own):
    assert kept("X = 1\nplot.draw(X)", own) == "X = 1\nplot.draw(X)"


@pytest.mark.parametrize(
    "demonstration",
    ["np.random.seed(0)", "np.savetxt('a.csv', [1])", "np.pi = 3", "import os\nos.chdir('..')"],
)
def test_a_demonstration_that_leaves_a_trace_runs(demonstration):
    assert kept(demonstration, "1 + 1") == demonstration
