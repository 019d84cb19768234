"""A class graded by `mlnotes grade`, beside stock nbgrader; and a class ten times the size.

Stock nbgrader takes seconds a submission, so it is timed on a sample: the first
MLNOTES_STOCK_SAMPLE submissions (default 8, at most the class). Its start-up is timed apart and
counted once, and the rest is scaled to the class, whose size is MLNOTES_CLASS (default 200).
"""

import csv
import json
import os
import random
import re
import shutil
import subprocess
import sys
import sysconfig
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from nbgrader.api import Gradebook

from benchmarks.timing import Row, once
from mlnotes.grading.commands.teach import prepare
from mlnotes.grading.running.pool import cores
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

LESSON = "03_gradient_descent"
SCRIPTS = Path(sysconfig.get_path("scripts"))
ENVIRONMENT = {**os.environ, "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
SLIPS = [
    (" / len(y)", ""),
    ("X @ theta - y", "y - X @ theta"),
    ("X.T @ errors", "X @ errors"),
    ("(2 * h)", "h"),
    ("(2 * h)", "2 * h"),
    ("theta - alpha", "theta + alpha"),
    ("range(iters)", "range(iters - 1)"),
    ("return k + 1", "return k"),
    ("theta1 * x", "theta0 * x"),
    ('"a"', '"b"'),
    ('"b"', '"c"'),
    ('"c"', '"a"'),
]


def submission(seed: int) -> bytes:
    """The lesson as one student might save it: most answers right, some wrong, some blank."""
    chance = random.Random(seed)
    notebook = json.loads((SOLUTIONS / f"{LESSON}.ipynb").read_bytes())  # with outputs and figures
    blank = json.loads((NOTEBOOKS / f"{LESSON}.ipynb").read_bytes())
    for cell, given in zip(notebook["cells"], blank["cells"], strict=True):
        cell["metadata"] = given["metadata"]
        if cell["metadata"]["nbgrader"]["solution"]:
            answer = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", "".join(cell["source"]))
            slips = [slip for slip in SLIPS if slip[0] in answer]
            luck = chance.random()
            if luck < 0.1:
                answer = "".join(given["source"])
            elif luck < 0.3 and slips:
                answer = answer.replace(*chance.choice(slips))
            answer = re.sub(r"\b(errors|slopes)\b", rf"\1_{seed}", answer)
            cell["source"] = f"{answer}\n# student {seed}"
    return json.dumps(notebook, indent=1).encode()


def ours(folder: Path, size: int) -> tuple[float, float, dict[str, float]]:
    """The seconds and the grader's peak megabytes for a class in a new course, and its scores."""
    archive, course = folder / f"class-{size}.zip", folder / f"course-{size}"
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        for id in range(1, size + 1):
            file.writestr(f"student{id}_{id}_{9000 + id}_{LESSON}.ipynb", submission(id))
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "mlnotes", "grade", archive, "--course", course]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    seconds = time.perf_counter() - start
    with (course / "grades.csv").open(encoding="utf-8", newline="") as grades:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(grades)}
    assert len(scores) == len(list(course.glob("feedback/*/*/*.html"))) == size
    shutil.rmtree(course)
    return seconds, peak / 1e6, scores


def stock(folder: Path, ids: range, processes: int) -> tuple[float, float, dict[str, float]]:
    """Stock nbgrader's seconds to start and for each submission, and its scores.

    Each process has a course of its own, so none waits for another's gradebook.
    """
    courses = [folder / f"stock-{processes}-{n}" for n in range(processes)]
    for n, course in enumerate(courses):
        prepare(course)
        for id in ids[n::processes]:
            path = course / "submitted" / str(id) / LESSON / f"{LESSON}.ipynb"
            path.parent.mkdir(parents=True)
            path.write_bytes(submission(id))

    def run(course: Path) -> None:
        for step in ("autograde", "generate_feedback"):
            command = [SCRIPTS / "nbgrader", step, LESSON]
            done = subprocess.run(command, cwd=course, env=ENVIRONMENT, capture_output=True)
            assert done.returncode == 0, done.stderr.decode(errors="replace")[-3000:]

    with ThreadPoolExecutor(processes) as threads:
        seconds = once(lambda: list(threads.map(run, courses)))
        start_up = once(lambda: list(threads.map(run, courses)))  # finds nothing left to do
    scores = {}
    for course in courses:
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "mlnotes") as gradebook:
            scores |= {s.student_id: s.score for s in gradebook.assignment_submissions(LESSON)}
    assert len(scores) == len(ids)
    return start_up, (seconds - start_up) / len(ids), scores


def rows() -> Iterator[Row]:
    size = int(os.environ.get("MLNOTES_CLASS", 200))
    sample = range(1, 1 + max(cores(), min(size, int(os.environ.get("MLNOTES_STOCK_SAMPLE", 8)))))
    with TemporaryDirectory() as scratch:
        seconds, memory, scores = ours(Path(scratch), size)
        for processes in dict.fromkeys([1, cores()]):
            start_up, each, theirs = stock(Path(scratch), sample, processes)
            differences = {id: (scores[id], s) for id, s in theirs.items() if scores[id] != s}
            assert not differences, f"ours and stock's scores differ: {differences}"
            yield Row(
                f"grade {size:,} submissions, with feedback",
                seconds,
                start_up + each * size,
                "stock nbgrader" + (f", {processes} processes" if processes > 1 else ""),
                20 if processes == 1 else None,
                f"stock timed on {len(sample)}, at {each:.1f} s each; their scores are equal",
            )
        longer, more_memory, _ = ours(Path(scratch), 10 * size)
        yield Row(
            f"grade {10 * size:,} submissions, with feedback",
            longer,
            10 * seconds,
            f"ten times our {size:,}",
            1,
            f"the grader's peak memory: {memory:.0f} MB, then {more_memory:.0f} MB",
        )
