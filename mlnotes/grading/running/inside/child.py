"""The process that runs one notebook: it is sent a cell at a time, and replies for each.

A reply has those of these fields that apply:

    output, displays        what the cell printed and drew
    passed, mistake, text   a test's outcome, a short name for the fault, and the feedback
    evidence                the results that each checked answer gave
    credit, stderr          a plain test's partial credit, and what it wrote to stderr
    error, not_run          the exception, and the code that it kept from running
    undefined               the name in a NameError
    missing                 a sure outside cause of the failure, such as a file that is not here
    suspect                 a possible one, such as another version of a library
    limit                   "memory" or "disk", if the cell ran out of it
"""

import importlib
import os
import pkgutil
import random
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from json import dumps, loads
from pathlib import Path
from typing import Any

import numpy as np
import numpy.random
import psutil

from mlnotes.checking.verdict import warm_up
from mlnotes.exercises import find
from mlnotes.grading.running.inside.errors import clues, explain
from mlnotes.grading.running.inside.resources import kill_descendants
from mlnotes.grading.running.inside.shell import Output, Shell
from mlnotes.grading.running.inside.tampering import TamperGuard
from mlnotes.grading.running.inside.testing import run_test

Message = dict[str, Any]
Failures = list[tuple[BaseException, str]]


class Child:
    """A shell, and the loop that feeds it. The fork server makes one, and its forks use it."""

    def __init__(self, home: Path, output: int) -> None:
        self.shell = Shell.headless(home)
        self.output = Output(output + 1)  # one more, so that the grader sees that it was too much
        self.guard = TamperGuard(self.shell.user_ns)
        self.own_code = ""  # all that the learner's cells have held so far
        self.shell.run_cell("pass")  # the first cell pays for IPython's lazy set-up
        self.loaded: set[str] = set()
        self.guard.remember()

    def preload(self, setup: Message) -> bool:
        """Load the modules, data sets and exercises that `setup` names. True if any was new."""
        wanted = {*setup["modules"], *setup["data"], *setup["exercises"]}
        if self.loaded >= wanted:
            return False
        for module in setup["modules"]:
            with suppress(Exception):  # the cell that imports it will say so
                importlib.import_module(module)
        for name in setup["data"]:
            with suppress(Exception):
                getattr(importlib.import_module("mlnotes.datasets"), name)()  # which caches it
        for name in set(setup["exercises"]) - self.loaded:
            warm_up(find(name), setup["seed"])
        self.loaded |= wanted
        self.guard.remember()
        return True

    def serve(self, requests: int, replies: int, refusal: str | None = None) -> None:
        """Answer requests until there are no more. A `refusal` says why there is no sandbox."""
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in 0, 1, 2:
            os.dup2(nowhere, standard)
        sys.stdout = sys.stderr = self.output
        getpid, write, pid = os.getpid, os.write, os.getpid()  # safe from a cell's patches
        for line in open(requests, "rb", closefd=False):  # noqa: SIM115
            request = loads(line)
            token = request.pop("token")
            if request["kind"] == "start":
                self.preload(request)  # a fork has it all already
                self.seed, self.guard.asked_for = request["seed"], set(request["asked_for"])
                seed_everything(self.seed)
                if import_from_here():
                    self.guard.remember()
                reply = {"no_sandbox": refusal, "pid": pid}
            else:
                reply = self.run(**request)
            if getpid() != pid:  # the cell forked, and this is the copy
                return
            data = f"<{token}>{dumps(reply, default=str)}</{token}>\n".encode()
            while data:
                data = data[write(replies, data) :]
            if refusal:
                return

    def run(self, kind: str, source: str, shown: bool) -> Message:
        source = re.sub(r"\A\s*\n", "", source)  # IPython counts lines from the first with text
        self.output.recording = kind == "own"
        self.shell.keep_displays(shown)
        try:
            with self.interruptible():
                if kind in ("check", "test"):
                    code = None if kind == "check" else self.own_code
                    reply = run_test(source, self.shell, self.guard, self.seed, code)
                else:
                    reply = self.report(self.execute(kind, source), source)
                self.shell.finish_cell()
        except BaseException as error:
            reply = self.report([(error, source)], source)
        return reply | {"output": self.output.take(), "displays": self.shell.displays}

    def execute(self, kind: str, source: str) -> Failures:
        if kind == "own":
            self.own_code += source
            return self.shell.run(source)
        if kind == "setup":
            self.guard.restore()
        with self.guard.trusting(kind):
            return self.shell.run(source)

    def report(self, failures: Failures, source: str) -> Message:
        """What went wrong first, and all the code that did not run."""
        if not failures:
            return {}
        error, said = failures[0][0], [explain(error, source) for error, _ in failures]
        if not isinstance(error, KeyboardInterrupt):
            self.output.write("\n".join(said) + "\n")
        not_run = "\n".join(code for _, code in failures)
        reply = clues(error) | {"error": said[0], "not_run": not_run}
        if not isinstance(error, SyntaxError | NotImplementedError):
            reply["suspect"] = f"a cell that a test relies on stopped with {type(error).__name__}"
        return reply

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Let the grader's interrupt stop a cell. One that comes after the cell is ignored."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


def seed_everything(seed: int) -> None:
    """Make a notebook that draws random numbers, and sets no seed, draw the same ones each time."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    entropy = vars(np.random.bit_generator)  # `randbits` is where default_rng() gets its seed
    entropy.update(randbits=random.Random(seed).getrandbits)
    if hasattr(os, "fork"):  # a pool's workers must not all draw the same
        os.register_at_fork(after_in_child=lambda: entropy.update(randbits=random.getrandbits))


def import_from_here() -> bool:
    """As in Jupyter, put this folder's modules before installed ones. True if one is hidden."""
    installed = (i for i, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), os.getcwd())
    here = {module.name for module in pkgutil.iter_modules([os.getcwd()])}
    here -= sys.stdlib_module_names | {"mlnotes", "numpy"}
    loaded = [name for name in sys.modules if name.partition(".")[0] in here] if here else []
    for name in loaded:
        del sys.modules[name]
    return bool(loaded)


def die_with(grader: psutil.Process) -> None:
    grader.wait()
    kill_descendants(os.getpid())
    os._exit(1)


def main() -> None:
    """Where there is no fork, as on Windows, the grader starts this for each notebook."""
    grader, home, output = sys.argv[1:]
    del sys.argv[1:]
    threading.Thread(target=die_with, args=[psutil.Process(int(grader))], daemon=True).start()
    requests, replies = os.dup(0), os.dup(1)
    Child(Path(home), int(output)).serve(requests, replies)
    os._exit(0)


if __name__ == "__main__":
    main()
