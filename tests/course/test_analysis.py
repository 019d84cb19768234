"""What a cell is found to bind, read and check."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlnotes.course.analysis import check_calls, excerpt, parse
from tests.grading.running.test_skipping import statements


@pytest.mark.parametrize(
    ("source", "binds", "reads"),
    [
        ("def f(x, scale=scale):\n    y = x * g(x)\n    return y", "f", "g scale"),
        ("def f():\n    global n\n    n += 1", "f", "n"),
        ("total += step", "total", "step total"),
        ("import numpy.linalg, math as m\nfrom os import *", "* m numpy", ""),
        ("class K:\n    size = size\n    def fit(self): return rate", "K", "rate size"),
        ("é = 'é'; b = é", "b é", "é"),
        ("%matplotlib inline\nif a:\n    !ls\n    b = 1", "b", "a"),
        ("odd = (count\n       %n)", "odd", "count n"),
        ("@cache\r\ndef f(x):\r\n    return g(x)", "f", "cache g"),
    ],
)
def test_names_follow_pythons_scopes(source, binds, reads):
    code = parse(source)
    assert code.valid
    assert (sorted(code.binds), sorted(code.reads)) == (binds.split(), reads.split())


@pytest.mark.parametrize("source", ["def f(x:\n    return x", "def f(x, x): pass", "f = (1,"])
def test_code_that_cannot_run_still_shows_what_it_would_define(source):
    assert "f" in parse(source).binds


class Recording(dict):
    def __getitem__(self, name):
        self.read.add(name)
        return super().__getitem__(name)


@given(st.lists(statements.filter(lambda s: "eval" not in s and "globals" not in s), max_size=8))
def test_running_a_cell_touches_no_name_that_was_not_foreseen(lines):
    before = {"a": [[0]], "b": [[1]], "c": [[2]], "print": id, "__builtins__": __builtins__}
    namespace, code = Recording(before), parse("\n".join(lines))
    namespace.read = set()
    with suppress(Exception):
        exec("\n".join(lines), namespace)
    rebound = {name for name in before | namespace if namespace.get(name) is not before.get(name)}
    assert namespace.read - {"__name__"} <= code.reads
    assert rebound <= code.binds.union(*(part.binds_later for part in code.statements))


def test_an_excerpt_has_what_a_name_relies_on_and_no_more():
    source = "two = 2; one = 1\nother = 3\n@cache\ndef f(other):\n    return two * one * other"
    assert excerpt(source, frozenset("f")) == source.replace("other = 3\n", "\n\n")


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('check("cost", cost)', [("check", "cost", "cost", True)]),
        ("x = (\nmlnotes.check(\n  'cost' , mine )", [("mlnotes.check", "cost", "mine", True)]),
        ('%time check("way", "b")', [("check", "way", '"b"', False)]),
        ('print(check("cost"))', [("check", "cost", "", False)]),
        ('recheck("cost", cost); check(name, cost); hint("cost")', []),
    ],
)
def test_calls_of_check_are_found(source, found):
    assert [(c.function, c.exercise, c.answer, c.top_level) for c in check_calls(source)] == found
