"""Settings that every test shares."""

import functools
import tempfile

import nbval.kernel
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Give nbval's kernels sockets of their own. Two that start together can pick the same port."""
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    nbval.kernel.KernelManager = functools.partial(
        nbval.kernel.KernelManager, transport="ipc", ip=f"{folder.name}/kernel"
    )


def pytest_collection_modifyitems(items):
    """Start with the longest file, so that no core is left to finish it alone."""
    items.sort(key=lambda item: item.path.name != "test_stock_nbgrader.py")
