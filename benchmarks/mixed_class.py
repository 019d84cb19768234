"""A class with ordinary habits, from Canvas's zip to a filled sheet: each score right, or held.

The habits are those of tests/grading/habits.py, each at least once. The shares are assumptions.
"""

import csv
import itertools
import json
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, once
from tests.grading.classes import FILE, FULL, read_csv, zipped
from tests.grading.habits import EARNED, HELD, LOST, ticked

SIZE = 200
NAMES = ["student", "élève", "छात्र", "นักเรียน", "öğrenci̇", "team_14", "学生"]
Student = tuple[str, dict, float, bool]  # a habit, the notebook, its right score, and if held


def students() -> list[Student]:
    """Each habit once; then 40 more harmless ones and 50 more slips; and the rest are plain."""
    earned = [(habit, notebook, FULL, False) for habit, notebook in EARNED.items()]
    lost = [(habit, notebook, score, False) for habit, (notebook, score) in LOST.items()]
    held = [(habit, notebook, score, True) for habit, (notebook, score, _) in HELD.items()]
    chance = random.Random(0)
    slips = [student for student in lost if student[0] != "endless"]
    some = [*earned, *lost, *held, *chance.choices(earned, k=40), *chance.choices(slips, k=50)]
    everyone = some + [("plain", ticked(), FULL, False)] * (SIZE - len(some))
    chance.shuffle(everyone)
    return everyone


def rows() -> Iterator[Row]:
    everyone, files = dict(enumerate(students(), 4001)), {}
    for (id, (_, notebook, *_)), name in zip(everyone.items(), itertools.cycle(NAMES)):
        if id % 10 == 0:  # an earlier attempt, with a slip
            files[f"{name}_{id}_{id + 700000}_draft.ipynb"] = LOST["wrong"][0]
        late = "LATE_" * (id % 17 == 0)
        files[f"{name}_{late}{id}_{id + 800000}_{FILE}"] = json.dumps(notebook).encode()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        zipped(folder / "class.zip", files)
        with (folder / "sheet.csv").open("w", encoding="utf-8", newline="") as sheet:
            header = [["Student", "ID", "Lesson 3 (7)"], ["Points Possible", "", FULL]]
            csv.writer(sheet).writerows([*header, *([f"Student {id}", id, ""] for id in everyone)])

        def run() -> None:
            for command in ["grade", "class.zip"], ["export", "sheet.csv"]:
                whole = [sys.executable, "-m", "mlnotes", *command]
                subprocess.run(whole, cwd=folder, check=True, capture_output=True)

        seconds = once(run)
        filled = {row["ID"]: row["Lesson 3 (7)"] for row in read_csv(folder / "sheet-filled.csv")}
    for id, (habit, _, score, held) in everyone.items():
        assert filled[str(id)] == ("" if held else f"{score:g}"), (id, habit, filled[str(id)])
    why = Counter(habit for habit, *_, held in everyone.values() if held)
    note = (
        f"{SIZE - why.total()} filled in, all right; {why.total()} held: {', '.join(sorted(why))}"
    )
    yield Row(f"grade and export a mixed class of {SIZE}", seconds, note=note)
