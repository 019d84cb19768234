"""Crashes, endless loops and greed cost only their own points, with a fork and without one."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from mlnotes.grading.running import clock, forked, pool, worker
from mlnotes.grading.running.jobs import Job, Limits
from mlnotes.grading.running.pool import run_all
from tests.grading.running.notebooks import CAN_CONFINE, answer, graded, notebook, points, run

ENDLESS = {
    "loop": "while True: pass",
    "in C": "sum(range(10**15))",
    "deaf": "while True:\n        try:\n            while True: pass\n        except: pass",
    "exit": "import os; os._exit(0)",
    "segfault": "import ctypes; ctypes.string_at(0)",
}  # fmt: skip
GREEDY = {
    "at once": ("b'x' * 10**10", "memory"),
    "slowly": ("import time; kept = [b'x' * 130_000_000]; time.sleep(20)", "memory"),
    "one file": ("open('big', 'wb').write(b'x' * 3_000_000)", "disk"),
    "many files": (
        "for n in range(99): open(str(n), 'wb').write(b'x' * 50_000)\nimport time; time.sleep(20)",
        "disk",
    ),
}
BEFORE = [answer("first = 1"), graded("before", "assert first == 1")]
AFTER = graded("after", "assert first == 1")
needs_fork = pytest.mark.skipif(not pool.CAN_FORK, reason="this system has no fork")


@pytest.fixture(scope="module", autouse=True)
def quick_to_stop():
    """Look at the clock more often and wait less, so that the limits here can be short."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "POLL", 0.02)
        patch.setattr(forked, "POLL", 0.02)
        patch.setattr(worker, "GRACE", 0.1)
        yield


def in_answer(body):
    return [*BEFORE, answer(f"def f():\n    {body}"), graded("own", "f()"), AFTER]


@pytest.fixture(scope="module", params=["forked", "spawned"])
def results(request):
    notebooks = {name: in_answer(body) for name, body in ENDLESS.items()}
    notebooks["cell"] = [*BEFORE, "first = sum(range(10**15))", AFTER]
    notebooks["last cell"] = [*BEFORE, AFTER, ENDLESS["exit"]]
    notebooks["flood"] = [
        *BEFORE,
        answer("print('x' * 10_000_000)"),
        answer("print('more')"),
        AFTER,
    ]
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "spawned":
            patch.setattr(pool, "CAN_FORK", False)
        return run(notebooks, confined=CAN_CONFINE and pool.CAN_FORK, seconds=0.8, output=1000)


@pytest.mark.parametrize("name", ENDLESS)
def test_a_bad_answer_costs_only_its_own_points(results, name):
    assert points(results[name]) == {"before": 1, "own": 0, "after": 1}
    crashes = name in ("exit", "segfault")
    assert results[name].cells["own"].mistake == ("crash" if crashes else "timeout")
    assert ("crashed" if crashes else "ran out of time") in results[name].trouble


@pytest.mark.parametrize("name", ["cell", "last cell", "flood"])
def test_a_bad_cell_costs_nothing(results, name):
    assert points(results[name]) == {"before": 1, "after": 1}
    assert results[name].trouble


def test_output_is_bounded(results):
    assert results["flood"].outputs == {2: "x" * 1000 + "\n[output cut short]"}


@needs_fork
def test_memory_and_disk_are_limited():
    notebooks = {name: [*BEFORE, source, AFTER] for name, (source, _) in GREEDY.items()}
    for name, result in run(notebooks, memory=100_000_000, disk=1_000_000).items():
        assert GREEDY[name][1] in result.trouble
        assert points(result) == {"before": 1, "after": 1}


def test_a_test_that_never_ran_earns_nothing(run_warm):
    cells = [*[answer("import time; time.sleep(9)")] * 60, graded("empty", "")]
    result = run_warm({"slow": cells}, seconds=0.3)["slow"]
    assert points(result) == {"empty": 0}
    assert result.cells["empty"].mistake == "not_run"


def test_the_files_given_do_not_count_against_the_disk_limit(tmp_path):
    (tmp_path / "large").write_bytes(b"x" * 100_000)
    job = Job("a", notebook("import time; time.sleep(0.3)"), [tmp_path / "large"])
    assert next(run_all([job], Limits(disk=10_000), confined=CAN_CONFINE)).trouble is None


def has_ended(pid):
    for _ in range(200):
        if not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux finds a process in a new session")
@pytest.mark.parametrize("confined", {False, CAN_CONFINE})
def test_a_stray_grandchild_is_killed(confined):
    source = "import subprocess\nsubprocess.Popen(['sleep', '60'], start_new_session=True).pid"
    assert has_ended(int(run({"stray": [source]}, confined=confined)["stray"].outputs[0]))


@pytest.mark.parametrize("can_fork", {False, pool.CAN_FORK})
def test_children_die_with_a_killed_grader(tmp_path, can_fork):
    note = tmp_path / "pid"
    source = f"import os; print(os.getpid(), file=open({str(note)!r}, 'w'), flush=True)\nwhile 1: 0"
    script = (
        "from mlnotes.grading.running.jobs import *; from mlnotes.grading.running import pool\n"
        f"pool.CAN_FORK = {can_fork}\n"
        f"cells = [dict(cell_type='code', metadata={{}}, source={source!r})]\n"
        "list(pool.run_all([Job('a', dict(cells=cells))], Limits(), confined=False))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as grader:
        while not (note.exists() and note.read_text().endswith("\n")):
            assert grader.poll() is None
            time.sleep(0.05)
        grader.kill()
    assert has_ended(int(note.read_text()))


def test_jobs_are_taken_as_needed_and_get_their_own_copy_of_the_files(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "a.txt").write_text("as given")
    cells = notebook("print(open('data/a.txt').read()); open('data/a.txt', 'w').close()")
    jobs = (Job(str(number), cells, [tmp_path / "data"]) for number in range(10_000))
    results, before = run_all(jobs, Limits(), confined=CAN_CONFINE), psutil.Process().children()
    assert [next(results).outputs for _ in range(5)] == [{0: "as given\n"}] * 5
    results.close()
    assert int(next(jobs).key) < 10 + 6 * pool.cores()
    assert set(psutil.Process().children()) <= set(before)


def checked(name, source):
    return [answer(source), graded(name, f'check("{name}", {name})')]


LOOPS = "def {}(*arguments):\n    while arguments: pass\n    return 0"
STEP = """\
def descent_step(X, y, theta, alpha):
    return theta - alpha * X.T @ (X @ theta - y) / len(y)
"""


@needs_fork
def test_a_course_check_is_charged_for_its_work_and_little_for_sleep(run_warm):
    waits = "import time\nnaps = [0.8]\n" + STEP.replace(
        "return", "time.sleep(naps.pop() if naps else 0)\n    return"
    )
    spins = "import time\n" + STEP.replace(
        "return", "while time.process_time() < 3: pass\n    return"
    )
    notebooks = {"waits": checked("descent_step", waits), "spins": checked("descent_step", spins)}
    results = run_warm(notebooks, seconds=0.6)
    assert points(results["waits"]) == {"descent_step": 1}
    assert results["spins"].cells["descent_step"].mistake == "timeout"


PAUSED = """
    import os, signal, subprocess
    subprocess.Popen(f"sleep 1.2; while kill -CONT {os.getpid()}; do sleep 0.2; done", shell=True)
    os.kill(os.getpid(), signal.SIGSTOP)
    first = 1
"""


@pytest.fixture(scope="module")
def paused():
    timed = "import time\nstart = time.time()\nwork()\nassert time.time() - start < 1"
    notebooks = {
        "answer": [answer(PAUSED), AFTER],
        "timed": [answer(f"def work():{PAUSED}"), graded("t", timed)],
    }
    return run(notebooks, confined=False, seconds=0.4)


@needs_fork
def test_time_without_a_core_is_not_charged(paused):
    assert (points(paused["answer"]), paused["answer"].trouble) == ({"after": 1}, None)


@needs_fork
def test_a_test_with_a_stopwatch_of_its_own_is_held_if_it_was_kept_waiting(paused):
    assert points(paused["timed"]) == {"t": 0} and "reads the clock" in paused["timed"].doubts[0]


def test_a_machine_that_gives_no_time_at_all_holds_the_score(run_warm, monkeypatch):
    monkeypatch.setattr(clock, "BACKSTOP", 0.001)
    result = run_warm({"a": in_answer(ENDLESS["loop"])})["a"]
    assert any("too busy" in doubt for doubt in result.doubts)


def test_added_cells_never_use_up_the_tests_time(run_warm):
    endless = ["first += 0\nwhile True: pass"] * 12
    cells = [*BEFORE, *endless, "second = 2", graded("after", "assert first < second")]
    assert points(run_warm({"a": cells}, seconds=0.6)["a"]) == {"before": 1, "after": 1}


def test_a_restart_repeats_only_what_the_rest_needs(tmp_path):
    (tmp_path / "tally.py").write_text("def mark(): print(end='x', file=open('marks', 'a'))")
    cells = notebook(
        answer("from tally import mark"), graded("t", "mark()"), *in_answer(ENDLESS["exit"])
    )
    (result,) = run_all([Job("a", cells, folder=tmp_path)], Limits(), confined=False)
    assert points(result) == {"t": 1, "before": 1, "own": 0, "after": 1}
    assert (tmp_path / "marks").read_text() == "x"


def test_many_endless_answers_leave_time_for_the_rest(run_warm):
    cells = [answer(LOOPS.format("compute_gradient"))]
    cells += [graded(f"n{n}", 'check("compute_gradient", compute_gradient)') for n in range(14)]
    cells += [*checked("descent_step", STEP), graded("end", "")]
    result = run_warm({"a": cells}, seconds=4)["a"]
    assert {name for name, mark in points(result).items() if mark} == {"descent_step", "end"}


def test_a_crash_names_the_answer(run_warm):
    result = run_warm({"a": [answer(ENDLESS["exit"]), graded("end", "")]})["a"]
    assert result.trouble == "the answer to answer crashed Python"
