"""Small notebooks for the runner's tests."""

from hashlib import md5
from textwrap import dedent

from nbformat import from_dict

from mlnotes.grading.running.inside.sandbox import why_not
from mlnotes.grading.running.jobs import Job, Limits
from mlnotes.grading.running.pool import run_all

CAN_CONFINE = why_not() is None


def cell(source, **marks):
    metadata = {"nbgrader": marks} if marks else {}
    return {"cell_type": "code", "source": dedent(source).strip("\n"), "metadata": metadata}


def answer(source):
    return cell(source, solution=True, grade_id="answer")


def graded(name, source, points=1):
    return cell(source, grade=True, locked=True, grade_id=name, points=points)


def given(source):
    return cell(source, locked=True, grade_id="setup")


def demonstration(source):
    return cell(source, locked=True, grade_id=f"cell-{md5(source.encode()).hexdigest()[:8]}")


def notebook(*cells):
    return from_dict({"cells": [cell(c) if isinstance(c, str) else c for c in cells]})


def added_in(cells):
    """A cell given as a bare string is one that the learner added."""
    return frozenset(index for index, each in enumerate(cells) if isinstance(each, str))


def jobs(notebooks):
    return (Job(key, notebook(*cells), added=added_in(cells)) for key, cells in notebooks.items())


def run(notebooks, confined=CAN_CONFINE, private=(), **limits):
    """The result for each list of cells, under the same key."""
    results = run_all(jobs(notebooks), Limits(**limits), confined=confined, private=private)
    return {result.key: result for result in results}


def points(result):
    return {name: mark.points for name, mark in result.cells.items()}
