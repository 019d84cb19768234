import copy

import nbformat
import pytest
from nbformat import v4

from mlnotes.course.edition import learner_edition
from mlnotes.course.lessons import blank
from mlnotes.course.rebuild import rebuild
from mlnotes.course.recognition import recognize
from tests.course import samples
from tests.course.samples import (
    DOUBLE,
    HALVE,
    WRONG,
    add,
    answered,
    at,
    cell,
    duplicate,
    lesson,
    lesson_cell,
    merge,
    sources,
    split,
    strip,
)

EDITION = lesson()
DONE = answered(EDITION)
SLOT, CHECK = at(EDITION, "double"), at(EDITION, "check_double")
DEMONSTRATION = CHECK + 1


def rebuilt(notebook, edition=EDITION):
    """The rebuilt notebook, which must be valid and settled, with its input unchanged."""
    before = copy.deepcopy(notebook)
    result = rebuild(notebook, edition).notebook
    assert notebook == before
    nbformat.validate(copy.deepcopy(result))
    assert rebuild(result, edition).notebook == result
    return result


def own(notebook):
    return [cell.source for cell in notebook.cells if "nbgrader" not in cell.metadata]


def run_all(notebook):
    """What each check sees: the value of a function at 4, a letter, or an error's name."""
    seen = {}

    def check(name, answer):
        try:
            seen[name] = answer(4) if callable(answer) else answer
        except Exception as error:
            seen[name] = type(error).__name__

    space = {"check": check}
    for each in notebook.cells:
        if each.cell_type == "code":
            exec(each.source, space)
    return seen


def test_a_sound_notebook_comes_back_the_same_with_no_notes():
    result = rebuild(DONE, EDITION)
    assert (result.notebook, result.notes) == (DONE, [])


ACCIDENTS = {
    "answer pasted twice": lambda n: duplicate(n, SLOT),
    "answer pasted at the end": lambda n: duplicate(n, SLOT, to=99),
    "blank pasted below the answer": lambda n: n.cells.insert(CHECK, EDITION.cells[SLOT]),
    "test pasted twice": lambda n: duplicate(n, CHECK),
    "prose pasted twice": lambda n: duplicate(n, 0),
    "set-up deleted": lambda n: n.cells.pop(1),
    "test deleted": lambda n: n.cells.pop(CHECK),
    "test emptied": lambda n: n.cells[CHECK].update(source=""),
    "test above its answer": lambda n: n.cells.insert(SLOT, n.cells.pop(CHECK)),
    "test tagged": lambda n: n.cells[CHECK].metadata.update(tags=["skip-execution"]),
    "points raised": lambda n: n.cells[CHECK].metadata.nbgrader.update(points=100),
    "schema version missing": lambda n: n.cells[SLOT].metadata.nbgrader.pop("schema_version"),
    "empty nbgrader metadata": lambda n: n.cells[SLOT].metadata.update(nbgrader={}),
    "all reversed": lambda n: n.cells.reverse(),
    "answer split": lambda n: split(n, SLOT, 2),
    "answer split and stripped": lambda n: (split(n, SLOT, 1), strip(n)),
    "prose split": lambda n: split(n, 0, 1),
    "answer merged with test": lambda n: merge(n, SLOT),
    "answer merged into prose": lambda n: merge(n, SLOT - 1),
    "everything merged": lambda n: [merge(n, 0) for _ in n.cells[1:]],
    "answer made markdown": lambda n: samples.to_markdown(n, SLOT),
    "test made markdown": lambda n: samples.to_markdown(n, CHECK),
    "made markdown and stripped": lambda n: (samples.to_markdown(n, SLOT), strip(n)),
    "stripped": strip,
    "Colab": samples.as_colab,
    "Colab and stripped": lambda n: samples.as_colab(strip(n)),
    "only the answers": lambda n: n.update(cells=[cell(n, name) for name in samples.ANSWERS]),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_is_undone(accident):
    notebook = answered(EDITION)
    ACCIDENTS[accident](notebook)
    assert rebuilt(notebook) == DONE


def test_vs_code():
    result = rebuilt(samples.as_vs_code(answered(EDITION)))
    assert (run_all(result), own(result)) == (run_all(DONE), [])
    assert result.metadata == EDITION.metadata


def test_a_deleted_answer_is_blank_and_noted():
    notebook = answered(EDITION)
    notebook.cells.pop(SLOT)
    assert rebuilt(notebook).cells[SLOT] == EDITION.cells[SLOT]
    assert "double was missing" in rebuild(notebook, EDITION).notes[0]


@pytest.mark.parametrize(("first", "second"), [(WRONG, DOUBLE), (DOUBLE, WRONG)])
@pytest.mark.parametrize("to", [CHECK, CHECK + 1], ids=["above the check", "below the check"])
def test_of_two_copies_the_one_that_run_all_checks_counts(first, second, to):
    notebook = answered(EDITION, double=first)
    duplicate(notebook, SLOT, to).source = second
    result = rebuilt(notebook)
    assert run_all(result) == run_all(notebook)
    assert sorted([cell(result, "double").source, *own(result)]) == sorted([first, second])
    assert any("several answers" in note for note in rebuild(notebook, EDITION).notes)


def test_a_second_try_takes_the_answers_place_only_if_it_alone_has_passed():
    notebook = answered(EDITION, double=WRONG)
    add(notebook, 99, DOUBLE)
    again = add(notebook, 99, 'check("double", double)')
    assert cell(rebuilt(notebook), "double").source == WRONG
    again.outputs = [v4.new_output("stream", text="✓ double: right.")]
    assert cell(rebuilt(notebook), "double").source == DOUBLE
    samples.show(notebook, "double", "✓")
    assert cell(rebuilt(notebook), "double").source == WRONG


def test_a_cell_of_an_older_edition_stays_if_the_learner_relies_on_it():
    old = copy.deepcopy(EDITION)
    old.cells[2:2] = [lesson_cell("code", "TWO = 2"), lesson_cell("code", "unused = 3")]
    notebook = answered(learner_edition(old), double="def double(x):\n    return TWO * x")
    assert own(rebuilt(notebook)) == ["TWO = 2"]


def test_cells_pasted_from_another_lesson_are_kept():
    notebook, pasted = answered(EDITION), blank("02_model_and_cost").cells[:4]
    notebook.cells[2:2] = pasted
    assert own(rebuilt(notebook)) == [each.source for each in pasted]


@pytest.mark.parametrize(
    "draft", ["def double(x:", "def double(x):\n    raise NotImplementedError"]
)
@pytest.mark.parametrize("to", [SLOT, CHECK, 99])
def test_a_finished_answer_beats_a_draft(draft, to):
    notebook = answered(EDITION, double=draft)
    add(notebook, to, DOUBLE)
    result = rebuilt(notebook)
    assert (cell(result, "double").source, own(result)) == (DOUBLE, [draft])
    assert sources(result).index(draft) < at(result, "double")


@pytest.mark.parametrize("to", [0, SLOT, CHECK, CHECK + 1, 99])
def test_an_answer_in_a_new_cell_moves_in_with_its_helpers(to):
    notebook = answered(EDITION, halve=HALVE)
    for source in ["TWO = 2", "def scale(x):\n    return TWO * x", "double = lambda x: scale(x)"]:
        add(notebook, to, source)
        to += 1
    result = rebuilt(notebook)
    assert cell(result, "double").source == "double = lambda x: scale(x)"
    assert run_all(result)["double"] == 8


def test_an_answer_inside_the_test_cell():
    notebook = copy.deepcopy(EDITION)
    notebook.cells[CHECK].source = DOUBLE + "\n" + notebook.cells[CHECK].source
    assert rebuilt(notebook) == answered(EDITION, double=DOUBLE)


def test_all_answers_in_one_cell():
    notebook = copy.deepcopy(EDITION)
    everything = f'{DOUBLE}\nTWO = 2\ndef halve(x):\n    return x / TWO\nwhich = "b"'
    add(notebook, 99, everything)
    result = rebuilt(notebook)
    assert run_all(result) == run_all(DONE)
    assert everything in sources(result)


def test_answers_in_each_others_cells():
    assert rebuilt(answered(EDITION, double=HALVE, halve=DOUBLE, which='which = "b"')) == DONE


@pytest.mark.parametrize(
    "source",
    [
        "from mlnotes import double",
        "double = yours.double",
        f'"""\n{WRONG}\n"""',
        "print(double(2))",
    ],
)
def test_mentioning_an_exercise_is_not_answering_it(source):
    notebook = copy.deepcopy(EDITION)
    add(notebook, CHECK + 1, source)
    assert rebuilt(notebook) == notebook


@pytest.mark.parametrize("stripped", [False, True])
def test_an_edited_demonstration_follows_the_original(stripped):
    notebook = answered(EDITION)
    edited = notebook.cells[DEMONSTRATION].source.replace("10", "1")
    notebook.cells[DEMONSTRATION].source = edited
    expected = sources(DONE)
    expected.insert(DEMONSTRATION + 1, edited)
    assert sources(rebuilt(strip(notebook) if stripped else notebook)) == expected


def test_an_added_import_still_serves_the_answer():
    notebook = answered(EDITION, double="def double(x):\n    return operator.add(x, x)")
    notebook.cells[1].source += "\nimport operator"
    result = rebuilt(notebook)
    assert (run_all(result)["double"], own(result)) == (8, ["import math\nimport operator"])


def test_an_edited_test_is_restored():
    notebook = answered(EDITION)
    notebook.cells[CHECK].source = 'print("✓ double")'
    result = rebuilt(notebook)
    assert (result.cells[CHECK], own(result)) == (EDITION.cells[CHECK], ['print("✓ double")'])


def test_a_note_typed_into_the_prose_is_kept_without_a_second_copy_of_the_prose():
    notebook = answered(EDITION)
    notebook.cells[0].source += "\n\nAsk about this."
    assert own(rebuilt(notebook)) == ["Ask about this."]


def test_older_prose_is_replaced_and_their_cells_keep_their_places():
    notebook, expected = answered(lesson(words="Older")), answered(EDITION)
    for each in (notebook, expected):
        add(each, SLOT, "Below the new words.", "markdown")
        add(each, SLOT - 1, "Above the new words.", "markdown")
    assert sources(rebuilt(notebook)) == sources(expected)


def test_an_older_blank_gives_way_to_the_new_one():
    old = copy.deepcopy(EDITION)
    old.cells[SLOT : CHECK + 1] = samples.exercise(
        "double", "def double(number):\n    ### BEGIN SOLUTION\n    pass\n    ### END SOLUTION"
    )
    cell(old, "which").source = '### BEGIN SOLUTION\nwhich = "b"\n### END SOLUTION'
    assert rebuilt(learner_edition(old)) == EDITION


def test_an_answer_with_no_place_is_kept_and_pointed_out():
    triple = "def triple(x):\n    return 3 * x"
    notebook = answered(lesson(second="triple"), double=DOUBLE, triple=triple)
    assert own(rebuilt(notebook)) == [triple]
    assert any("triple has no place" in note for note in rebuild(notebook, EDITION).notes)
    assert rebuilt(lesson(second="triple")) == EDITION


def test_outputs_pictures_and_tags_are_kept():
    notebook = answered(EDITION)
    samples.show(notebook, "double", "✓")
    add(notebook, 3, "print(1)").update(outputs=[v4.new_output("stream", text="1")])
    note = add(notebook, 3, "![](attachment:a.png)", "markdown")
    note.update(attachments={"a.png": {"image/png": "AAAA"}}, metadata={"tags": ["mine"]})
    assert rebuilt(notebook) == notebook


def test_a_private_assignment_with_hidden_tests_and_a_written_answer():
    hidden = "assert total\n### BEGIN HIDDEN TESTS\nassert total == 3\n### END HIDDEN TESTS"
    cells = [
        v4.new_markdown_cell("Add one and two."),
        lesson_cell("code", "# YOUR CODE HERE\nraise NotImplementedError()", "q1", solution=True),
        lesson_cell("code", hidden, "t1", grade=True, points=1),
        lesson_cell("markdown", "YOUR ANSWER HERE", "q2", solution=True, grade=True, points=1),
    ]
    edition = nbformat.from_dict(v4.new_notebook(cells=cells))
    expected = answered(edition, q1="total = 1 + 2", q2="Because.")
    notebook = answered(expected, t1="assert total")
    assert rebuilt(notebook, edition) == expected
    assert rebuilt(strip(notebook), edition) == expected


LESSONS = {"doubling": EDITION, "powers": lesson("Powers", "square", "root", "why")}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_the_lesson_is_recognised_after_any_accident(accident):
    notebook = answered(EDITION)
    ACCIDENTS[accident](notebook)
    assert recognize(notebook, LESSONS) == "doubling"


@pytest.mark.parametrize("texts", [[], ["print(1)"], ["import math"], [DOUBLE]])
def test_other_notebooks_are_not_recognised(texts):
    assert recognize(v4.new_notebook(cells=list(map(v4.new_code_cell, texts))), LESSONS) is None
