"""Model-written answers to the core exercises, in the styles that learners use.

In answers.json, `mistake` is what the answer's writer meant to be wrong with it, and `diagnosis`
is the name that the check gives it: null for a right answer, or where it can name no cause.
"""

import json
from pathlib import Path

import pytest

from mlnotes.checking import examine
from mlnotes.exercises import find
from tests import solutions
from tests.solutions import define

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text(encoding="utf-8"))


def without_source(code):
    """The namespace that plain exec makes, whose lines no traceback can show."""
    namespace = {}
    exec(code, namespace)
    return namespace


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer["id"])
def test_the_verdict_and_the_cause_with_or_without_source(answer):
    name = answer["exercise"]
    for namespace in define(answer["code"]), without_source(answer["code"]):
        verdict = examine(find(name), namespace[name])
        assert verdict.passed == (answer["verdict"] == "right"), verdict.text
        assert verdict.mistake == answer["diagnosis"], verdict.text


@pytest.mark.parametrize(
    ("answer_id", "phrases"),
    [
        ("compute_cost.wrong.changes_y_no_half", ["divide by 2m", "changed the caller's y"]),
        ("compute_gradient.wrong.alias", ["changed the caller's theta", "wrong too"]),
        ("compute_gradient.wrong.column_no_m", ["divide the sum by m", "an extra axis"]),
        ("compute_gradient.wrong.sign_no_m", ["division by len(X)", "sign is wrong too"]),
        ("logistic_loss.wrong.mean_sign", ["wrong sign", "averaged into one number"]),
        ("polynomial_features.wrong.rows_from_zero", ["j starts at 0", "columns are swapped"]),
        ("ridge_cost.wrong.two_slips", ["θ₀ is penalised", "lacks its ½"]),
        ("bias_and_variance.wrong.two_slips", ["without being squared", "ddof=0"]),
        ("mean_normalize.wrong.by_rows", ["Use axis=0", "Line 5"]),
        ("mean_normalize.wrong.builtin_max", ["Python's own max"]),
        ("sigmoid.wrong.if_array", ["np.where(condition"]),
        ("sigmoid.wrong.bare_e", ["write np.e."]),
        ("normal_equation.wrong.star", ["If you meant a matrix product, write @"]),
        ("normal_equation.wrong.outer", ["a column is repeated", "wrong order"]),
        ("compute_cost.wrong.octave_port", ["np.matrix turns a flat array into one row"]),
    ],
)
def test_the_text_says_all_that_is_known(answer_id, phrases):
    answer = next(answer for answer in ANSWERS if answer["id"] == answer_id)
    name = answer["exercise"]
    text = " ".join(examine(find(name), define(answer["code"])[name]).text.split())
    assert [phrase for phrase in phrases if phrase not in text] == [], text


def test_a_mistake_is_mentioned_when_the_answer_also_stops_on_some_cases():
    def compute_cost(X, y, theta):
        intercept, slope = theta
        return ((intercept + slope * X[:, 1] - y) ** 2).mean()

    verdict = examine(find("compute_cost"), compute_cost)
    assert verdict.mistake == "wrong_unpacking"
    assert "divide by 2m" in " ".join(verdict.text.split())


def parts_rounded_up(x, y, parts):
    size = -(-len(x) // parts)
    return [(x[i * size : (i + 1) * size], y[i * size : (i + 1) * size]) for i in range(parts)]


def test_parts_of_a_rounded_up_size_are_rejected():
    assert not examine(find("divide"), parts_rounded_up).passed


@pytest.mark.parametrize("name", ["cross_validated_error", "fold_error_table"])
def test_an_error_that_is_given_its_arguments_in_the_wrong_order_is_rejected(name):
    def swapped(*arguments):
        *others, error = arguments
        return answers[name](*others, lambda y, predictions: error(predictions, y))

    lesson = "24_capstone" if name == "fold_error_table" else "09_overfitting"
    answers = solutions.answers(lesson)
    assert not examine(find(name), swapped).passed
