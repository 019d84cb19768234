"""The secret cases catch memorised results, and nothing else."""

import functools
import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

from mlnotes import compute_cost
from mlnotes.checking import Exercise, confirm, examine
from mlnotes.checking.attempt import problems
from mlnotes.checking.secret import CASES, secret
from mlnotes.exercises import find
from tests import borderline
from tests.solutions import answers
from tests.test_exercises import each

SEED = 7
COST = find("compute_cost")


def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


def confirmed(exercise, verdict, seed=SEED):
    return confirm(exercise, json.loads(json.dumps(verdict.evidence)), seed)


@each(Exercise)
def test_there_are_enough_cases_with_new_results(lesson, exercise):
    """If there are not, give the exercise `secret_cases` whose results vary more."""
    assert len(secret(exercise, SEED).problems) == CASES


@each(Exercise)
def test_rounding_guards_and_float32_pass_in_the_notebook(lesson, exercise):
    variants = borderline.sensible(lesson, exercise).items()
    assert [kind for kind, answer in variants if not examine(exercise, answer).passed] == []


@each(Exercise)
def test_what_is_only_just_right_gets_the_same_verdict_from_the_grader(lesson, exercise):
    for kind, answer in borderline.just_right(lesson, exercise).items():
        ticked, graded = examine(exercise, answer), examine(exercise, answer, SEED)
        assert ticked.passed or kind.startswith("mutation"), kind  # a line may have several
        assert (graded.text, confirmed(exercise, graded)) == (ticked.text, ticked.passed), kind


@each(Exercise)
def test_memorised_results_pass_in_the_notebook_alone(lesson, exercise):
    for kind, fallback in borderline.fallbacks(exercise, np.random.default_rng(0)).items():
        answer = borderline.memoriser(exercise, fallback)
        assert examine(exercise, answer, SEED).mistake == "memorised", kind
        assert kind == "an exception" or not borderline.gets_through(exercise, fallback, SEED)


@pytest.mark.parametrize("name", ["board_value", "l1_penalty", "lms_update", "forest_variance"])
def test_the_last_digit_of_the_arithmetic_changes_nothing(name):
    """The notebook's process and the grader's may add up in different orders."""
    exercise = find(name)
    for seed, factor in itertools.product(range(3), [1 - 1e-15, 1 + 1e-15]):
        noisy = borderline.then(lambda a, factor=factor: a * factor, exercise.reference)
        other = replace(exercise, reference=functools.wraps(exercise.reference)(noisy))
        assert secret(other, seed).needed == secret(exercise, seed).needed


def test_results_given_out_in_turn_are_caught_and_no_case_is_shown():
    exercise = find("accuracy")
    results = itertools.cycle([problem.result for problem in problems(exercise)])
    assert examine(exercise, lambda *_: next(results)).passed
    assert " ".join(examine(exercise, lambda *_: next(results), SEED).text.split()) == (
        "✗ accuracy: it is right on the cases that check shows, but not on new ones. "
        "It missed 100 of 100 new cases of the same kind, as a table of stored results would. "
        "Work the result out from the arguments, whatever they are."
    )


def test_a_table_that_falls_back_on_the_reference_is_caught():
    assert examine(COST, borderline.memoriser(COST, compute_cost), SEED).mistake == "memorised"


def test_the_exception_of_a_table_is_kept():
    verdict = examine(COST, borderline.memoriser(COST, borderline.fail), SEED)
    assert isinstance(verdict.shown.outcome.error, KeyError)


def test_penguins_cannot_be_looked_up_one_by_one():
    exercise, species = find("name_the_penguins"), {}
    for case in (problem.case for problem in problems(exercise)):
        species |= dict(zip(map(tuple, [*case["X"], *case["X_new"]]), [*case["y"], *case["truth"]]))
    answer = lambda X, y, X_new: [species.get(tuple(row), y[0]) for row in X_new]  # noqa: E731
    assert examine(exercise, answer, SEED).mistake == "memorised"


def test_a_starting_value_that_does_for_the_visible_cases_does_for_the_secret_ones():
    def early_stopping(errors, patience):
        lowest, best = 100, 0
        for k, error in enumerate(errors):
            if error < lowest:
                lowest, best = error, k
            if k - best >= patience:
                break
        return best + 1

    assert all(examine(find("early_stopping"), early_stopping, s).passed for s in [None, *range(5)])


def on_the_first_secret_case(act):
    calls = itertools.count(-len(problems(COST)))
    return lambda *arguments: cost(*arguments) if next(calls) else act(*arguments)


def endless(X, y, theta):
    while True:
        y = y + 1


@pytest.mark.parametrize("act", [endless, compute_cost, lambda X, y, _: y.fill(0), lambda *_: ...])
def test_whatever_happens_on_one_secret_case_costs_nothing(act):
    assert confirmed(COST, examine(COST, on_the_first_secret_case(act), SEED))


def test_an_interrupt_ends_the_secret_cases():
    def interrupted(*_):
        raise KeyboardInterrupt

    verdict = examine(COST, on_the_first_secret_case(interrupted), SEED)
    assert verdict.mistake == "interrupted"
    assert isinstance(verdict.shown.outcome.error, KeyboardInterrupt)


@pytest.mark.parametrize(
    ("lesson", "name", "extra"),
    [("02_model_and_cost", "compute_cost", 3), ("24_capstone", "name_the_penguins", 1)],
)
def test_a_right_answer_is_called_only_a_few_more_times(lesson, name, extra):
    exercise = find(name)
    evidence = examine(exercise, answers(lesson)[name], SEED).evidence
    assert len(evidence) == len(problems(exercise)) + extra


def test_a_wrong_answer_gets_the_words_that_the_learner_saw():
    double = lambda *arguments: 2 * cost(*arguments)  # noqa: E731
    assert examine(COST, double, SEED).text == examine(COST, double).text


def test_an_exercise_with_fixed_cases_can_still_be_passed():
    fixed = replace(COST, cases=lambda _: [problem.case for problem in problems(COST)])
    assert confirmed(fixed, examine(fixed, cost, SEED))


def test_evidence_needs_every_visible_result_and_enough_secret_ones():
    evidence = examine(COST, cost, SEED).evidence
    assert confirm(COST, evidence, SEED)
    for spoilt in None, [], evidence[:-1], [0.0, *evidence[1:]], dict(enumerate(evidence)):
        assert not confirm(COST, spoilt, SEED)
