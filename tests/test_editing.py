"""Mistakes that are made by editing a reference."""

import numpy as np
import pytest

from mlnotes.checking import edited
from mlnotes.cost import compute_cost
from mlnotes.descent import descent_step, gradient_descent

X, y, theta = np.array([[1.0, 1], [1, 2], [1, 4]]), np.array([1.0, 6, 5]), np.array([1.0, 2])


def factorial(n):
    return 1 if n == 0 else n * factorial(n - 1)


def test_an_edit_changes_the_copy_alone():
    assert edited(compute_cost, {"(2 * len(y))": "len(y)"})(X, y, theta) == 7
    assert compute_cost(X, y, theta) == 3.5


def test_a_stand_in_takes_the_place_of_a_part():
    twice_as_far = edited(descent_step, {"alpha * ": "2 * alpha * "})
    found = edited(gradient_descent, descent_step=twice_as_far)(X, y, theta, 0.05, 3)
    np.testing.assert_equal(found, gradient_descent(X, y, theta, 0.1, 3))


def test_an_edited_function_recurses_into_itself():
    assert edited(factorial, {"n * ": "n + "})(4) == 11


def test_an_edit_that_does_not_apply_says_so():
    with pytest.raises(LookupError, match="'/ m' is not in the source of compute_cost"):
        edited(compute_cost, {"/ m": ""})(X, y, theta)
