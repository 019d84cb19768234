import pytest

from mlnotes.grading.running.jobs import Limits
from mlnotes.grading.running.pool import Pool
from tests.grading.running.notebooks import CAN_CONFINE, jobs


@pytest.fixture(scope="module")
def run_warm():
    """Like `notebooks.run`, in one pool that a file's tests share, as a pool is slow to start."""
    with Pool(Limits(), confined=CAN_CONFINE) as pool:
        yield lambda notebooks, seconds=60: {
            result.key: result for result in pool.run(jobs(notebooks), 0, seconds)
        }
