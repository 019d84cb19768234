"""What every lesson must be. `pytest tests/test_lessons.py -k 03_` checks one."""

import ast
import re

import nbformat
import pytest

from mlnotes import exercises
from mlnotes.checking import Quiz
from mlnotes.course.authoring import build_lesson
from mlnotes.course.lessons import blank, lesson_names, solution
from mlnotes.paths import NOTEBOOKS, SOLUTIONS
from tests.solutions import answer_cells

each_lesson = pytest.mark.parametrize("lesson", lesson_names())


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def prose(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def test_each_lesson_has_a_source_an_edition_and_a_file_of_exercises():
    assert sorted(path.stem for path in SOLUTIONS.iterdir() if path.is_file()) == lesson_names()
    assert lesson_names() == exercises.lessons()


@each_lesson
def test_the_edition_is_what_the_source_builds(lesson):
    paths = [folder / f"{lesson}.ipynb" for folder in (SOLUTIONS, NOTEBOOKS)]
    assert build_lesson(paths[0], run=False) == tuple(p.read_text(encoding="utf-8") for p in paths)


@each_lesson
def test_no_solution_leaks(lesson):
    edition = blank(lesson)
    text = "\n".join(cell.source for cell in edition.cells)
    assert "SOLUTION" not in text and not outputs(edition)
    for name, source in answer_cells(solution(lesson)).items():
        (secret,) = re.findall(r"### BEGIN SOLUTION\n(.*?)\n *### END SOLUTION", source, re.S)
        assert secret.strip() not in text, name
        if isinstance(item := exercises.find(name), Quiz):
            assert answer_cells(edition)[name].startswith(f'{name} = "?"')
        else:
            assert secret.split() != item.hints[-1].split()


@each_lesson
def test_each_exercise_has_its_text_then_its_answer_then_its_check(lesson):
    cells = solution(lesson).cells
    ids = [cell.id for cell in cells]
    assert set(answer_cells(solution(lesson))) == set(exercises.of_lesson(lesson))
    for name, item in exercises.of_lesson(lesson).items():
        text, answer, test = cells[ids.index(name) - 1 : ids.index(name) + 2]
        assert (test.id, test.source) == (f"check_{name}", f'check("{name}", {name})')
        assert not test.metadata.get("tags")
        if isinstance(item, Quiz):
            assert re.findall(r"^- \*\*\((\w)\)\*\*", text.source, re.M) == list(item.options)
        else:
            assert f"### Exercise: `{name}`" in text.source
            function = ast.parse(answer.source).body[-1]
            assert [argument.arg for argument in function.args.args] == item.parameters


@each_lesson
def test_the_source_is_saved_small_and_clean(lesson):
    path = SOLUTIONS / f"{lesson}.ipynb"
    assert path.stat().st_size < 400_000
    assert "widget-" not in path.read_text(encoding="utf-8")
    notebook = solution(lesson)
    nbformat.validate(notebook)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert not [
        o for o in outputs(notebook) if o.output_type == "error" or o.get("name") == "stderr"
    ]


@each_lesson
def test_numbers_in_the_prose_are_ones_that_a_cell_holds_or_prints(lesson):
    """nbval keeps the outputs true, and this keeps the prose true to the outputs.

    It covers decimals, percentages and whole numbers from 100 up, outside formulas and code.
    A number may be quoted rounded. Years are exempt.
    """
    notebook = solution(lesson)
    known = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    known += [o.get("text") or o.data.get("text/plain", "") for o in outputs(notebook)]
    number = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
    values = {float(found.replace(",", "")) for found in re.findall(number, "\n".join(known))}
    words = re.sub(
        r"\$\$.*?\$\$|```.*?```|\$.*?\$|`.*?`|\]\(.*?\)", " ", prose(notebook), flags=re.S
    )
    unknown = []
    for quoted, percent in re.findall(rf"(?<![\w.])({number})(%?)", words):
        value, digits = float(quoted.replace(",", "")), len(quoted.partition(".")[2])
        if (digits or percent or value >= 100) and not re.fullmatch(r"1[789]\d\d|20\d\d", quoted):
            scales = [1, 100] if percent else [1]
            if not any(abs(v * s - value) <= 0.5001 / 10**digits for v in values for s in scales):
                unknown.append(quoted + percent)
    assert not unknown


@each_lesson
def test_links_lead_to_lessons(lesson):
    linked = set(re.findall(r"\]\((\w+)\.ipynb", prose(solution(lesson))))
    names = lesson_names()
    assert linked <= set(names)
    if lesson < "24_capstone":  # the capstone ends the course, so any later lesson is an extra
        assert names[names.index(lesson) + 1] in linked
