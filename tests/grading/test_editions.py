"""A class, and its students' notebooks, may each come from another edition of the lessons."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat import v4
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.nbgraderformat.common import BaseMetadataValidator

from mlnotes.course.edition import Validator, learner_edition
from mlnotes.course.lessons import solution
from mlnotes.grading.classroom import Classroom, open_classroom
from tests.grading.classes import FILE, FULL, LESSON, cell, exam, graded_cell, solved, written
from tests.grading.habits import WITHOUT_GRADIENT, WRONG


def reworded():
    """The lesson's source with other words, a changed demonstration, and a cell more and less."""
    source = solution(LESSON)
    prose = [each for each in source.cells[1:] if each.cell_type == "markdown"]
    for each in prose[::2]:
        each.source = f"In other words: {each.source}"
    source.cells.remove(prose[1])
    source.cells.insert(
        3, graded_cell(v4.new_code_cell, "unused = 1", "cell-0123abcd", locked=True)
    )
    next(each for each in source.cells if each.cell_type == "code").source += "\nimport math"
    return source


def answered(edition, **answers):
    notebook, right = json.loads(json.dumps(edition)), solved(**answers)
    for each in notebook["cells"]:
        if each["metadata"]["nbgrader"]["solution"]:
            each["source"] = cell(right, each["id"])["source"]
    return notebook


@pytest.mark.parametrize("the_class_has", ["shipped", "reworded"])
def test_a_notebook_of_either_edition_gets_the_same_grade(course, the_class_has):
    if the_class_has == "reworded":
        written(course.root / "source" / LESSON, {FILE: reworded()})
    other = learner_edition(reworded())
    rows = course.grade(
        {
            "one/a.ipynb": solved(),
            "two/a.ipynb": answered(other),
            "six/a.ipynb": solved(compute_gradient=WRONG),
            "ten/a.ipynb": answered(other, compute_gradient=WRONG),
        }
    )
    expected = dict(one=FULL, two=FULL, six=WITHOUT_GRADIENT, ten=WITHOUT_GRADIENT)
    assert {who: float(row["score"]) for who, row in rows.items()} == expected
    assert {(row["status"], row["note"]) for row in rows.values()} == {("graded", "")}


def test_lessons_of_another_edition_are_not_validated_cell_by_cell(new_course, monkeypatch):
    course = new_course
    with open_classroom(course.root) as shipped:
        for path in course.root.glob("source/*/*.ipynb"):
            path.write_bytes(path.read_bytes() + b"\n")
    calls = []
    monkeypatch.setattr(Validator, "passed", set())
    monkeypatch.setattr(BaseMetadataValidator, "validate_cell", lambda *call: calls.append(call))
    other = Classroom(course.root).assignments
    assert 0 < len(calls) < len(other)
    assert {key: each.stamp for key, each in other.items()} == {
        key: each.stamp for key, each in shipped.assignments.items()
    }


def is_valid(validator, notebook):
    try:
        validator.validate_nb(notebook)
    except Exception:
        return False
    return True


@given(
    st.sampled_from(["grade_id", "grade_id", "points", "grade", "schema_version", "extra"]),
    st.sampled_from(["q2", "double", "", "a b", "é", "it's", 3, -1, 1.5, True, None]),
    st.integers(1, 3),
)
def test_our_validator_agrees_with_nbgraders(name, value, index):
    notebook = exam()
    notebook.cells.append(exam().cells[index])
    notebook.cells[-1].metadata.nbgrader.update({"grade_id": "copy", name: value})
    assert is_valid(Validator(), notebook) == is_valid(MetadataValidator(), notebook)
