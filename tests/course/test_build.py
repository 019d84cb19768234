"""`mlnotes build`, and the example in the guide to writing a lesson."""

import re
import shutil
import sys

import nbformat
import pytest
from nbformat import v4

import mlnotes
from mlnotes import exercises
from mlnotes.course.authoring import build
from mlnotes.course.lessons import CourseError
from mlnotes.paths import NOTEBOOKS, ROOT, SOLUTIONS

FIRST, SECOND = "03_gradient_descent.ipynb", "04_many_features.ipynb"


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "solutions").mkdir()
    (tmp_path / "notebooks").mkdir()
    for name in (FIRST, SECOND):
        shutil.copy(SOLUTIONS / name, tmp_path / "solutions")
        (tmp_path / "notebooks" / name).write_text("the old edition")
    return tmp_path


def test_it_makes_the_edition_that_is_shipped(checkout):
    (checkout / "notebooks" / "99_gone.ipynb").touch()
    (checkout / "solutions" / "private.txt").touch()
    build(checkout, [], run=False)
    made = {path.name: path.read_bytes() for path in (checkout / "notebooks").iterdir()}
    assert made == {name: (NOTEBOOKS / name).read_bytes() for name in (FIRST, SECOND)}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text[:500],
        lambda text: text.replace("END SOLUTION", "END", 1),
        lambda text: text.replace('"solution": true', '"solution": false', 1),
    ],
)
def test_a_failure_leaves_the_old_edition_in_place(checkout, spoil):
    source = checkout / "solutions" / SECOND
    source.write_text(spoil(source.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(CourseError, match=SECOND):
        build(checkout, [], run=False)
    assert [p.read_text() for p in (checkout / "notebooks").iterdir()] == ["the old edition"] * 2


def test_a_pasted_cell_gets_its_own_id_and_the_others_keep_theirs(checkout):
    path = checkout / "solutions" / FIRST
    notebook = nbformat.read(path, as_version=4)
    before = [cell.id for cell in notebook.cells]
    notebook.cells.append(v4.new_markdown_cell("More.", metadata=notebook.cells[0].metadata))
    nbformat.write(notebook, path)
    build(checkout, ["03"], run=False)
    *kept, added = [cell.id for cell in nbformat.read(path, as_version=4).cells]
    assert kept == before and added not in before


def test_the_guides_example_builds_and_passes(tmp_path, monkeypatch):
    guide = (ROOT / "docs" / "writing-a-lesson.md").read_text(encoding="utf-8")
    references, module, script = re.findall(r"```python\n(.*?)```", guide, re.S)
    setup = "import mlnotes.exercises"
    for package, name, text in (mlnotes, "medians", references), (exercises, "lesson99", module):
        (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
        monkeypatch.setitem(sys.modules, f"{package.__name__}.{name}", None)
        del sys.modules[f"{package.__name__}.{name}"]
        setup += f"; {package.__name__}.__path__.append({str(tmp_path)!r})"
    cells = [v4.new_code_cell(setup)]
    for piece in script.split("# %%")[1:]:
        kind, _, text = piece.partition("\n")
        prose = v4.new_markdown_cell(re.sub(r"(?m)^# ?", "", text))
        cells.append(prose if kind else v4.new_code_cell(text.strip()))
    (tmp_path / "solutions").mkdir()
    nbformat.write(v4.new_notebook(cells=cells), tmp_path / "solutions" / "99_example.ipynb")
    build(tmp_path, [], run=True)
    saved = (tmp_path / "solutions" / "99_example.ipynb").read_text(encoding="utf-8")
    assert "✓ absolute_cost" in saved and "✓ best_guess" in saved
    assert "The cost is 3.00. Running on your absolute_cost." in saved
    assert "np.abs" not in (tmp_path / "notebooks" / "99_example.ipynb").read_text(encoding="utf-8")
