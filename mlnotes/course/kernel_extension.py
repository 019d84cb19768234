"""An IPython extension for the lessons' kernel: say what to do when a cell is run too early."""

import os
from pathlib import Path
from types import TracebackType
from typing import Any


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this as the kernel starts."""
    run: list[str] = []  # the ids of the cells that this kernel has run, ending with the current

    def show(_: Any, kind: type, error: Any, trace: TracebackType, tb_offset: Any = None) -> None:
        notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
        if kind is NameError and (lines := which_cell_to_run(error.name, notebook, run)):
            error._render_traceback_ = lambda: lines
        shell.showtraceback((kind, error, trace), running_compiled_code=True)

    shell.events.register("pre_run_cell", lambda info: run.append(info.cell_id))
    shell.set_custom_exc((NameError,), show)
    shell.input_transformers_post.append(with_its_import)


def with_its_import(lines: list[str]) -> list[str]:
    """Let a cell of just `mlnotes.progress()`, which some copies of lesson 00 have, run first."""
    alone = "".join(lines).strip() == "mlnotes.progress()"
    return ["import mlnotes; mlnotes.progress()\n"] if alone else lines


def which_cell_to_run(name: str | None, path: Path, run: list[str]) -> list[str]:
    """What to do, if a cell above the current one would define `name` and has not been run."""
    from mlnotes.course.analysis import parse
    from mlnotes.course.reading import Unreadable, read_file  # slow, and seldom needed

    try:
        cells = [cell for cell in read_file(path).cells if cell.cell_type == "code"]
    except Unreadable:
        return []
    for cell in cells:
        if cell.get("id") in run[-1:]:
            break
        if cell.get("id") not in run and name in parse(cell.source).binds:
            start = cell.source.strip().splitlines()[0]
            which = "The setup cell at the top" if cell is cells[0] else "Another cell"
            return [
                f"{name} is not defined yet. {which} defines it, and begins:",
                f"    {start}",
                "That cell has not been run since Python started: Python forgets between visits.",
                "Run it first, or choose Run > Run All Cells.",
            ]
    return []
