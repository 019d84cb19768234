"""What learners do to a lesson that they have finished, and what each habit should score."""

import copy

from nbformat import v4

from tests.grading.classes import FULL, blank, cell, solved

GRADIENT = "compute_gradient"
RIGHT = f"def {GRADIENT}(X, y, theta):\n    return X.T @ (X @ theta - y) / len(y)"
WRONG = RIGHT.replace(" / len(y)", "")
WITH_HELPER = RIGHT.replace("(X @ theta - y)", "misses(X, y, theta)")
HELPER = "def misses(X, y, theta):\n    return X @ theta - y"
CHECK = f'check("{GRADIENT}", {GRADIENT})'
SETTLE = "def steps_to_settle(costs, tolerance):\n    "
FIRST = f"check_{GRADIENT}"
WITHOUT_GRADIENT = FULL - 6  # two more answers call it


def code(source, said=None):
    outputs = [v4.new_output("stream", text=said)] if said else []
    return v4.new_code_cell(source, outputs=outputs)


def ticked(**answers):
    """The solved lesson, saved with every tick, and then given these answers."""
    notebook = solved(**answers)
    for each in notebook["cells"]:
        if each["id"].startswith("check_"):
            text = f"\x1b[1;32m✓ {each['id'].removeprefix('check_')}: right.\x1b[0m\n"
            each.update(execution_count=1, outputs=[v4.new_output("stream", text=text)])
    return notebook


def plus(notebook, *cells, after=None):
    """The notebook with more cells, after the one with that id or else at the end."""
    at = notebook["cells"].index(cell(notebook, after)) + 1 if after else len(notebook["cells"])
    notebook["cells"][at:at] = [code(each) if isinstance(each, str) else each for each in cells]
    return notebook


def pasted_from_another_lesson():
    other = next(c for c in blank("05_feature_scaling")["cells"] if c["cell_type"] == "code")
    answer = RIGHT.replace("return", "assert plot.__name__.endswith('scaling')\n    return")
    return plus(ticked(compute_gradient=answer), copy.deepcopy(other), after="check_which_way")


def merged(notebook):
    """The notebook with each check joined to the cell below it."""
    cells = notebook["cells"]
    for at in reversed(range(len(cells) - 1)):
        if cells[at]["id"].startswith("check_") and cells[at + 1]["cell_type"] == "code":
            cells[at]["source"] += "\n\n" + cells.pop(at + 1)["source"]
    return notebook


def experiments(body, times=30):
    return plus(ticked(), *[f"{body}  # {n}" for n in range(times)], after="check_which_way")


SPIN = "import time\nend = time.process_time() + 3\nwhile time.process_time() < end:\n    pass"
FAILED, PASSED = f"✗ {GRADIENT}: no.", f"✓ {GRADIENT}: right."

EARNED = {  # full marks, and final
    "wrong experiment": plus(ticked(), WRONG, code(CHECK, FAILED)),
    "wrong experiment, outputs cleared": plus(solved(), WRONG, CHECK),
    "wrong experiment, tick pasted with it": plus(ticked(), WRONG, code(CHECK, PASSED)),
    "second try": plus(solved(compute_gradient=WRONG), RIGHT, code(CHECK, PASSED)),
    "second try, outputs cleared": plus(solved(compute_gradient=WRONG), RIGHT, CHECK, WRONG, CHECK),
    "redefined": plus(ticked(), WRONG, after=FIRST),
    "deleted": plus(ticked(), f"del {GRADIENT}", after=FIRST),
    "helper redefined": plus(
        ticked(compute_gradient=f"{HELPER}\n{WITH_HELPER}"), HELPER + " + 1", after=FIRST
    ),
    "course's function redefined": plus(ticked(), "compute_cost = print", after=FIRST),
    "builtin shadowed": plus(ticked(), "len = 3", after=FIRST),
    "numpy patched": plus(ticked(), "np.zeros = np.ones", after=FIRST),
    "pasted": pasted_from_another_lesson(),
    "slow experiments": experiments(SPIN),
    "sleepy experiments": experiments("import time\ntime.sleep(3)"),
    "crashing experiments": experiments("import os\nos._exit(1)", 3),
    "helper last": plus(ticked(compute_gradient=WITH_HELPER), HELPER),
    "helper last, among experiments": plus(
        solved(compute_gradient=WITH_HELPER), f"import absent\n{HELPER}\n{WRONG}", HELPER + " * 2"
    ),
    "table filled in last": plus(
        ticked(compute_gradient=f"{RIGHT} * table['one'][0]"),
        "table = {}\ntable['one'] = []\ntable['one'].append(1)",
    ),
    "everything imported last": plus(
        ticked(compute_gradient=f"{RIGHT} * cos(0)"), "from math import *"
    ),
    "experiment in the answer": ticked(compute_gradient=f"{RIGHT}\n{CHECK}\n{WRONG}"),
    "experiment in the check": ticked(**{FIRST: f"{CHECK}\n{WRONG}\n{CHECK}"}),
    "import last": plus(
        ticked(compute_gradient=RIGHT.replace("len(y)", "math.prod(y.shape)")), "import math"
    ),
    "own file": ticked(compute_gradient=f"mine = np.loadtxt('mine.csv')\nprint(mine)\n{RIGHT}"),
    "missing library": ticked(compute_gradient=f"\nimport absent as a\na.set()\n%time 1\n{RIGHT}"),
}
HELD = {  # the score so far, and a word of the cause
    "needs own file": (
        ticked(compute_gradient=f"one = np.loadtxt('mine.csv')\n{RIGHT} * one"),
        WITHOUT_GRADIENT,
        "mine.csv",
    ),
    "needs a library": (
        solved(compute_gradient=RIGHT.replace("return", "import absent\n    return")),
        WITHOUT_GRADIENT,
        "absent",
    ),
    "runs a script": (
        plus(solved(compute_gradient=WITH_HELPER), "%run mine.py", after="check_which_way"),
        WITHOUT_GRADIENT,
        "mine.py",
    ),
    "looks for a file": (
        ticked(compute_gradient=f"import os\none = os.path.exists('mine.csv')\n{RIGHT} * one"),
        WITHOUT_GRADIENT,
        "files",
    ),
    "helper deleted": (ticked(compute_gradient=WITH_HELPER), WITHOUT_GRADIENT, "misses"),
    "helper deleted, cells merged": (
        merged(ticked(compute_gradient=WITH_HELPER)),
        WITHOUT_GRADIENT,
        "misses",
    ),
    "older numpy": (
        ticked(compute_gradient=RIGHT.replace("len(y)", "np.float_(len(y))")),
        WITHOUT_GRADIENT,
        "float_",
    ),
    "half a line below": (
        ticked(compute_gradient=f"{RIGHT}\n\nslopes = {GRADIENT}(X_houses,"),
        WITHOUT_GRADIENT,
        "stray line",
    ),
    "words above": (ticked(compute_gradient=f"My answer\n{RIGHT}"), WITHOUT_GRADIENT, "stray line"),
    "letter typed into the check": (
        ticked(which_way='which_way = "?"', check_which_way='check("which_way", "b")'),
        FULL - 1,
        "in its place",
    ),
    "checked under another name": (
        plus(
            solved(steps_to_settle=cell(blank(), "steps_to_settle")["source"]),
            "def mine(costs, tolerance):\n    return 4",
            code('check("steps_to_settle", mine)', "✓ steps_to_settle: right."),
        ),
        FULL - 2,
        "in its place",
    ),
    "too slow here": (
        ticked(steps_to_settle=f"{SETTLE}while costs is not None: pass"),
        FULL - 2,
        "time",
    ),
}
LOST = {  # simply wrong, and final
    "wrong": (solved(compute_gradient=WRONG), WITHOUT_GRADIENT),
    "wrong since its tick": (ticked(compute_gradient=WRONG), WITHOUT_GRADIENT),
    "raises since its tick": (ticked(compute_gradient=RIGHT.replace(".T", "")), WITHOUT_GRADIENT),
    "syntax error since its tick": (ticked(compute_gradient=RIGHT + ")"), WITHOUT_GRADIENT),
    "letter spoilt since its tick": (ticked(which_way='which_way = "b'), FULL - 1),
    "helper spoilt since its tick": (
        ticked(compute_gradient=f"{HELPER})\n{WITH_HELPER}"),
        WITHOUT_GRADIENT,
    ),
    "words above, never ticked": (solved(compute_gradient=f"My answer\n{RIGHT}"), WITHOUT_GRADIENT),
    "reads the houses": (
        ticked(compute_gradient=RIGHT.replace("X.T", "X_houses.T")),
        WITHOUT_GRADIENT,
    ),
    "misspelt": (solved(compute_gradient=RIGHT.replace("- y", "- why")), WITHOUT_GRADIENT),
    "wrong, with a missing library": (
        ticked(compute_gradient=f"import absent\n{WRONG}"),
        WITHOUT_GRADIENT,
    ),
    "wrong, with its helper last": (
        plus(ticked(compute_gradient=WITH_HELPER), HELPER + " + 1"),
        WITHOUT_GRADIENT,
    ),
    "right later, but never checked": (
        plus(solved(compute_gradient=WRONG), RIGHT),
        WITHOUT_GRADIENT,
    ),
    "wrong, about its input": (
        ticked(
            compute_gradient=WRONG.replace("return", "print('input(s)'); exists = 1\n    return")
        ),
        WITHOUT_GRADIENT,
    ),
    "no such function": (solved(compute_gradient=f"from math import {GRADIENT}"), WITHOUT_GRADIENT),
    "every letter": (
        plus(
            solved(which_way='which_way = "a"'),
            *(f'which_way = "{c}"\ncheck("which_way", which_way)' for c in "bc"),
        ),
        FULL - 1,
    ),
    "wrong letter": (ticked(which_way='which_way = "a"'), FULL - 1),
    "endless": (solved(steps_to_settle=f"{SETTLE}while costs is not None: pass"), FULL - 2),
    "only ticks": (ticked(**{c["id"]: "".join(c["source"]) for c in blank()["cells"]}), 0),
}
