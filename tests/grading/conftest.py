import pytest

from tests.grading.classes import Course


@pytest.fixture
def course(tmp_path):
    """A course, not yet made, that will have a private exam beside the lessons."""
    return Course(tmp_path / "class").set_exam()
