import pytest

from mlnotes.course import folder
from tests.course.samples import lesson, to_bytes


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A learner's folder, freshly filled from a course of two small lessons."""
    originals = tmp_path / "originals"
    originals.mkdir()
    (originals / "01_doubling.ipynb").write_bytes(to_bytes(lesson()))
    (originals / "02_powers.ipynb").write_bytes(to_bytes(lesson("Powers", "square", "root", "why")))
    monkeypatch.setattr(folder, "NOTEBOOKS", originals)
    monkeypatch.chdir(tmp_path)
    folder.copy_missing(tmp_path / "my-course")
    return tmp_path / "my-course"
