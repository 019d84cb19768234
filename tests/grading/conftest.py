from contextlib import ExitStack, nullcontext
from functools import cache

import pytest

from mlnotes.grading.commands import grade
from mlnotes.grading.running.jobs import Limits
from mlnotes.grading.running.pool import Pool
from tests.grading.classes import LESSON, Course


@pytest.fixture(scope="session")
def warm_pool():
    """Stands in for `Pool`, so that many runs of the grader start their confined workers once."""
    with ExitStack() as stack:
        the_pool = cache(lambda: stack.enter_context(Pool(Limits(), confined=True)))
        yield lambda *_, **__: nullcontext(the_pool())


@pytest.fixture
def new_course(tmp_path):
    """A course, not yet made, that will have a private exam beside all the lessons."""
    return Course(tmp_path / "class").set_exam()


@pytest.fixture
def course(new_course, warm_pool, monkeypatch):
    """A course with the exam and one lesson, whose workers are warm already."""
    monkeypatch.setattr(grade, "Pool", warm_pool)
    return new_course.with_lessons(LESSON)


@pytest.fixture(scope="module")
def make_course(tmp_path_factory, warm_pool):
    """Makes such a course, for the tests of one module to share."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grade, "Pool", warm_pool)
        yield lambda: Course(tmp_path_factory.mktemp("shared") / "class").with_lessons(LESSON)
