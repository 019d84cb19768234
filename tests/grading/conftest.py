from contextlib import ExitStack, nullcontext

import pytest

from mlnotes.grading.commands import grade
from mlnotes.grading.running.jobs import Limits
from mlnotes.grading.running.pool import Pool
from tests.grading.classes import Course


@pytest.fixture(scope="session")
def warm_pool():
    """Stands in for `Pool`, so that many runs of the grader start their confined workers once."""
    with ExitStack() as stack:
        pools = []

        def shared(*_, **__):
            if not pools:
                pools.append(stack.enter_context(Pool(Limits(), confined=True)))
            return nullcontext(pools[0])

        yield shared


@pytest.fixture
def cold_course(tmp_path):
    """A course, not yet made, that will have a private exam beside the lessons."""
    return Course(tmp_path / "class").set_exam()


@pytest.fixture
def course(cold_course, warm_pool, monkeypatch):
    """The same, graded by workers that are warm already."""
    monkeypatch.setattr(grade, "Pool", warm_pool)
    return cold_course
