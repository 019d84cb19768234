"""A class from zip to grades: collect, run in isolation, record in nbgrader, export."""

import sys
from importlib.util import find_spec, module_from_spec
from typing import Any


def _defer_nbgrader() -> None:
    """Let nbgrader's modules load without its `__init__`, which imports a whole Jupyter server.

    That doubles the grader's start-up, and only Jupyter wants it. It runs when Jupyter asks.
    """
    spec = None if "nbgrader" in sys.modules else find_spec("nbgrader")
    if spec is None or (loader := spec.loader) is None:
        return
    package = sys.modules["nbgrader"] = module_from_spec(spec)

    def finish(name: str) -> Any:
        if name != "__version__" and "jupyter" not in name:
            raise AttributeError(f"module 'nbgrader' has no attribute {name!r}")
        del package.__getattr__
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = finish


_defer_nbgrader()
