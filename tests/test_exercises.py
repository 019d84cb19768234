"""One suite for every exercise. `pytest tests/test_exercises.py -k 03_` runs one lesson's."""

import json
import re
import textwrap

import pytest

import mlnotes
from mlnotes.checking import Exercise, Quiz, confirm, examine, secret
from mlnotes.checking.attempt import Attempt, parts, problems
from mlnotes.checking.running import run
from mlnotes.checking.verdict import assess
from mlnotes.exercises import everything, lessons, of_lesson
from tests.mutation import survivors
from tests.solutions import answers, define

CORE = """compute_cost compute_gradient gradient_descent mean_normalize standardize
polynomial_features normal_equation sigmoid logistic_loss hinge_loss ridge_cost ridge_gradient
bias_and_variance""".split()  # noqa: SIM905
SEEDS = range(4)


def each(kind):
    items = [
        pytest.param(lesson, item, id=f"{lesson}-{name}")
        for lesson in lessons()
        for name, item in of_lesson(lesson).items()
        if isinstance(item, kind)
    ]
    return pytest.mark.parametrize(("lesson", "exercise"), items)


def test_no_two_lessons_share_a_name():
    assert len(everything()) == sum(len(of_lesson(lesson)) for lesson in lessons())


def test_the_course_is_as_large_as_promised():
    kinds = [type(item) for item in everything().values()]
    assert len(lessons()) >= 25 and kinds.count(Exercise) >= 100 and kinds.count(Quiz) >= 50


@pytest.mark.parametrize("name", CORE)
def test_a_core_function_is_the_reference_of_its_exercise(name):
    assert everything()[name].reference is getattr(mlnotes, name)


@each(Exercise)
def test_the_reference_lives_in_the_mathematics_or_with_its_model(lesson, exercise):
    assert re.fullmatch(r"mlnotes\.(\w+|models\.[\w.]+)", exercise.reference.__module__)


@each(Exercise | Quiz)
def test_the_blank_is_not_started(lesson, exercise):
    assert examine(exercise, answers(lesson, solved=False)[exercise.name]).mistake == "not_started"


@each(Exercise | Quiz)
def test_the_solution_passes_on_many_seeds_and_the_grader_agrees(lesson, exercise):
    for seed in [None, *SEEDS]:
        verdict = examine(exercise, answers(lesson)[exercise.name], seed)
        assert verdict.passed, verdict.text
        assert confirm(exercise, json.loads(json.dumps(verdict.evidence)), seed)


@each(Exercise)
def test_a_differently_written_answer_passes(lesson, exercise):
    attempt = Attempt(exercise, exercise.also_right, [exercise.reference])
    assert assess(attempt).passed, assess(attempt).text
    for seed in SEEDS:
        assert all(trial.right for trial in secret.trials(attempt, seed))


@each(Exercise)
def test_the_reference_earns_nothing(lesson, exercise):
    assert examine(exercise, lambda *args: exercise.reference(*args)).mistake == "calls_reference"


@each(Exercise)
def test_the_graders_cases_depend_on_the_seed(lesson, exercise):
    def inputs(seed):
        return {repr(problem.case) for problem in secret.secret(exercise, seed).problems[:5]}

    assert len(problems(exercise)) >= 3
    assert inputs(SEEDS[0]) != inputs(SEEDS[1])


def completed(exercise, mistake):
    """The mistake as a whole answer: a result that it leaves open is filled in correctly."""

    def answer(*args):
        value = mistake.function(*args)
        if isinstance(value, tuple) and any(part is ... for part in value):
            right = parts(exercise, list(exercise.reference(*args)))
            return tuple(b if a is ... else a for a, b in zip(value, right))
        return value

    return answer


@each(Exercise)
def test_each_mistake_is_rejected_under_its_own_name(lesson, exercise):
    names = [mistake.name for mistake in exercise.mistakes]
    assert len(set(names)) == len(names) >= (5 if exercise.name in CORE else 2)
    for mistake in exercise.mistakes:
        error = run(exercise, mistake.function, problems(exercise)[0].case).error
        assert "is not in the source" not in str(error), mistake.name
    found = [assess(Attempt(exercise, completed(exercise, m))).mistake for m in exercise.mistakes]
    assert found == names


@each(Exercise)
def test_mutations_are_rejected_unless_equivalent(lesson, exercise):
    assert survivors(lesson, exercise) == set(exercise.equivalent)


@each(Exercise)
def test_the_hints_end_in_a_skeleton_with_gaps(lesson, exercise):
    assert len(set(exercise.hints)) == 3
    assert "___" in exercise.hints[-1]


@each(Exercise)
@pytest.mark.parametrize("ipython", [{}, {"___": ""}, {"___": 1}], ids=repr)
def test_a_pasted_skeleton_is_told_of_every_gap(lesson, exercise, ipython):
    body = textwrap.indent(textwrap.dedent(exercise.hints[-1]).strip(), "    ")
    source = f"def {exercise.name}({', '.join(exercise.parameters)}):\n{body}"
    verdict = examine(exercise, define(source, answers(lesson) | ipython)[exercise.name])
    gaps = [number for number, line in enumerate(source.splitlines(), 1) if "___" in line]
    assert verdict.mistake == "gap_left"
    assert sorted(map(int, re.findall(r"Line (\d+)", verdict.text))) == gaps


@each(Quiz)
def test_each_wrong_option_has_its_own_explanation(lesson, exercise):
    assert exercise.hints
    assert len(set(exercise.options.values())) == len(exercise.options) >= 3
    for letter in set(exercise.options) - {exercise.right}:
        verdict = examine(exercise, letter)
        assert (verdict.passed, verdict.mistake) == (False, f"option_{letter}")
        assert exercise.options[letter].split() == verdict.text.split("\n", 1)[1].split()
