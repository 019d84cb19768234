"""Answers that are only just right, and answers that have memorised the visible results.

`python -m tests.borderline 200` tries them all on 200 secret seeds.
"""

import ast
import itertools
import sys
import zlib
from collections import Counter

import numpy as np

from mlnotes.checking import Exercise, confirm, examine
from mlnotes.checking.attempt import pose, problems
from mlnotes.checking.secret import secret
from mlnotes.checking.values import entries, plain, shape_of
from mlnotes.exercises import lessons, of_lesson
from tests.mutation import mutants
from tests.solutions import answers, define, sources


def on_floats(change, value):
    if isinstance(value, dict):
        return {key: on_floats(change, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(on_floats(change, item) for item in value)
    floating = (
        isinstance(value, float | np.generic | np.ndarray) and np.result_type(value).kind == "f"
    )
    return change(value) if floating else value


def then(change, answer):
    return lambda *arguments: on_floats(change, answer(*arguments))


class Guard(ast.NodeTransformer):
    """Adds a small number inside each logarithm and to each divisor."""

    def __init__(self, size):
        self.size = ast.Constant(size)

    def visit_Call(self, node):
        if ast.unparse(node.func) == "np.log":
            node.args[0] = ast.BinOp(node.args[0], ast.Add(), self.size)
        return self.generic_visit(node)

    def visit_BinOp(self, node):
        if isinstance(node.op, ast.Div) and not isinstance(node.right, ast.Constant):
            node.right = ast.BinOp(node.right, ast.Add(), self.size)
        return self.generic_visit(node)


def sensible(lesson, exercise):
    """Variants of the solution that the visible cases must accept, by name."""
    answer, source = answers(lesson)[exercise.name], sources(lesson)[exercise.name]
    found = {f"{n} places": then(lambda a, n=n: np.round(a, n), answer) for n in (4, 5, 6, 8)}
    for size in 1e-8, 1e-12, 1e-15:
        if (guarded := ast.unparse(Guard(size).visit(ast.parse(source)))).count(repr(size)):
            found[f"guard {size}"] = define(guarded, answers(lesson))[exercise.name]
    single = then(np.float32, answer)
    found["float32"] = lambda *a: single(
        *on_floats(lambda x: np.float32(x) if np.ndim(x) else x, a)
    )
    return found


def at_the_limit(exercise, answer, spoil):
    """The answer, spoilt as far as the visible cases allow."""

    def spoilt(size):
        return then(lambda a: spoil(a, size), answer)

    low, high = 0.0, 0.01
    for _ in range(16):
        middle = (low + high) / 2
        fits = confirm(exercise, [plain(spoilt(middle)(*a)) for a in visible_arguments(exercise)])
        low, high = (middle, high) if fits else (low, middle)
    return spoilt(low)


def with_edge(exercise, answer, on_edge):
    """The answer, with a fault on one in three of the inputs that the learner has not seen."""
    seen = set(map(key, visible_arguments(exercise)))

    def faulty(*arguments):
        edge = key(arguments) not in seen and zlib.crc32(key(arguments).encode()) % 3 == 0
        return on_edge(*arguments) if edge else answer(*arguments)

    return faulty


def just_right(lesson, exercise):
    """Honest answers that pass the visible cases, some by a hair, by name."""
    answer = answers(lesson)[exercise.name]
    found = sensible(lesson, exercise) | {
        "offset": at_the_limit(exercise, answer, lambda a, size: a + size),
        "factor": at_the_limit(exercise, answer, lambda a, size: a * (1 - size)),
        "wrong on an edge": with_edge(exercise, answer, lambda *_: 0),
        "raises on an edge": with_edge(exercise, answer, fail),
    }
    for line, source in mutants(sources(lesson)[exercise.name]):
        if line in exercise.equivalent:
            found[f"mutation {line}"] = define(source, answers(lesson))[exercise.name]
    return found


def fail(*arguments):
    raise KeyError(len(arguments))


def arguments_of(exercise, case):
    return [case[name] for name in exercise.parameters]


def visible_arguments(exercise):
    return [arguments_of(exercise, problem.case) for problem in problems(exercise)]


def key(arguments):
    return repr([a.__doc__ if callable(a) else plain(a) for a in arguments])


def shapes(arguments):
    return tuple(shape_of(plain(argument)) for argument in arguments)


def numbers(arguments):
    found = [a for a in entries(plain(arguments)) if not isinstance(a, str)]
    return np.resize([*found, 0], 40)


def fallbacks(exercise, rng):
    """What a memoriser may do with arguments that it has not stored, by name."""
    visible, stored = visible_arguments(exercise), [p.result for p in problems(exercise)]
    places, by_shape = (
        np.array([numbers(a) for a in visible]),
        dict(zip(map(shapes, visible), stored)),
    )
    # A guesser who has studied the generator knows what results are likely for each shape.
    likely, cases = {}, exercise.secret_cases or exercise.cases
    studied = [pose(exercise, case) for _ in range(60) for case in cases(rng)]
    for problem in studied:
        likely.setdefault(shapes(arguments_of(exercise, problem.case)), []).append(problem.result)
    results = Counter(repr(problem.expected) for problem in secret(exercise, 10**9).problems)
    commonest = max(studied, key=lambda problem: results[repr(problem.expected)]).result
    calls = itertools.cycle(stored)

    def any_of(items):
        return items[rng.integers(len(items))]

    def of_the_shape(*arguments):
        return any_of(likely.get(shapes(arguments), stored))

    def picked(*arguments):
        given = [a for a in entries(plain(arguments)) if a != "<a function>"]
        return rng.choice(np.array(given, dtype=object), shape_of(plain(stored[-1])) or None)

    return {
        "an exception": fail,
        "zeros": lambda *a: on_floats(np.zeros_like, of_the_shape(*a)),
        "the commonest result": lambda *_: commonest,
        "the call count": lambda *_: next(calls),
        "the shape": lambda *a: by_shape.get(shapes(a), stored[0]),
        "the nearest case": lambda *a: stored[np.abs(places - numbers(a)).sum(axis=1).argmin()],
        "a likely result": of_the_shape,
        "entries of the arguments": picked,
    }


def memoriser(exercise, fallback):
    table = {key(arguments_of(exercise, p.case)): p.result for p in problems(exercise)}
    return lambda *arguments: table[at] if (at := key(arguments)) in table else fallback(*arguments)


def gets_through(exercise, fallback, seed):
    """Whether a memoriser would pass, by the grader's own judgement, which is the quicker."""
    posed = secret(exercise, seed).problems
    guesses = [plain(fallback(*arguments_of(exercise, problem.case))) for problem in posed]
    return confirm(exercise, [problem.expected for problem in problems(exercise)] + guesses, seed)


if __name__ == "__main__":
    runs, wrong = Counter(), Counter()
    for lesson in lessons():
        for name, exercise in of_lesson(lesson).items():
            if not isinstance(exercise, Exercise):
                continue
            variants = just_right(lesson, exercise).items()
            honest = {kind: f for kind, f in variants if examine(exercise, f).passed}
            guessers = fallbacks(exercise, np.random.default_rng(0))
            del guessers["an exception"]  # it gives no result to judge
            for seed in range(int(sys.argv[1])):
                runs.update(honest=len(honest), memorised=len(guessers))
                wrong.update(
                    (name, k) for k, f in honest.items() if not examine(exercise, f, seed).passed
                )
                wrong.update(
                    (name, k) for k, f in guessers.items() if gets_through(exercise, f, seed)
                )
        print(lesson, f"runs so far: {dict(runs)}; misjudged: {dict(wrong)}", flush=True)
