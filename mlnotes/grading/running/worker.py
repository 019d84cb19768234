"""The grader's end of a process that runs a learner's cells. Nothing that it sends is trusted."""

import json
import os
import secrets
import shutil
import signal
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psutil

from mlnotes.course.lessons import CourseError
from mlnotes.grading.running.clock import Clock, Meter
from mlnotes.grading.running.jobs import Job, Limits, NoSandbox

Message = dict[str, Any]

STARTUP_SECONDS = 300  # for the imports, which no submission is charged for
POLL = 0.1  # seconds
GRACE = 0.5  # seconds that an interrupted cell has to answer before its process is killed
LONGEST_REPLY = 32 * 1024**2
NEEDED_TO_START = [  # no secrets: only what Python needs to find its packages and its caches
    "HOME", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "MPLCONFIGDIR",
    "SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP",
]  # fmt: skip


class Worker(ABC):
    """Gives a fresh process at each `start`, and talks to it in lines of JSON."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.abandoned = False

    @abstractmethod
    def warm_up(self) -> None:
        """Begin whatever the first `start` would otherwise have to wait for."""

    @abstractmethod
    def start(self, job: Job, needs: Message) -> None:
        """Start a process in the job's folder. `needs` says what is worth loading beforehand."""

    @abstractmethod
    def stop(self) -> str | None:
        """End the process and all that it started. Returns the limit or signal that ended it."""

    @abstractmethod
    def send(self, data: bytes, seconds: float) -> None:
        """Write to the process."""

    @abstractmethod
    def receive(self, seconds: float) -> bytes:
        """Some bytes from the process, or none if it has gone. Raises TimeoutError."""

    @abstractmethod
    def close(self) -> None:
        """Release whatever is kept from one process to the next."""

    def abandon(self) -> None:
        """From another thread: make the submission in hand give up."""
        self.abandoned = True

    def run(self, request: Message, clock: Clock) -> Message:
        """Run a cell, pressing the stop button when its time is up. Raises as `ask` does."""
        grace: Clock | None = None

        def watch() -> None:
            nonlocal grace
            (grace or clock).tick()
            if grace and grace.ending:
                raise TimeoutError
            if clock.ending and not grace:
                grace = Clock(self.meter, min(GRACE, clock.seconds), sleeping=1)
                with suppress(psutil.Error, ValueError):  # it has gone, or this is Windows
                    self.meter.process.send_signal(signal.SIGINT)

        try:
            return self.ask(request, watch)
        finally:
            ending = clock.ending  # one that finished unstopped is not late
            clock.tick()
            clock.ending = ending

    def ask(self, request: Message, watch: Callable[[], None]) -> Message:
        """The reply, which must quote the request's token. Raises TimeoutError or EOFError.

        `watch` is called every so often in the meantime.
        """
        token = secrets.token_hex(16)
        received, end = bytearray(), f"</{token}>\n".encode()
        try:
            self.send(json.dumps({**request, "token": token}).encode() + b"\n", STARTUP_SECONDS)
            due = time.monotonic() + POLL
            while end not in received[-100_000:]:
                if self.abandoned:
                    raise InterruptedRun
                if time.monotonic() >= due:
                    watch()
                    due = time.monotonic() + POLL
                received += self._more()
                if len(received) > LONGEST_REPLY:
                    raise EOFError
            reply = json.loads(received.partition(f"<{token}>".encode())[2].partition(end)[0])
        except TimeoutError:
            raise
        except (OSError, ValueError, RecursionError) as error:
            raise EOFError from error
        if not isinstance(reply, dict):
            raise EOFError
        return reply

    def _more(self) -> bytes:
        try:
            data = self.receive(POLL)
        except TimeoutError:
            return b""
        if not data:
            raise EOFError
        return data

    def greet(self, needs: Message) -> None:
        """Wait until the process is ready. One that never is has nothing to do with the learner."""
        deadline = time.monotonic() + STARTUP_SECONDS

        def watch() -> None:
            if time.monotonic() > deadline:
                raise TimeoutError

        with ExitStack() as unless_ready:
            unless_ready.callback(self.stop)
            try:
                reply = self.ask({**needs, "kind": "hello"}, watch)
            except (EOFError, TimeoutError):
                raise CourseError(
                    "The process that runs notebooks did not start. Any message above says why."
                ) from None
            if reply["no_sandbox"]:
                raise NoSandbox(reply["no_sandbox"])
            unless_ready.pop_all()
        self.meter = Meter(reply["pid"])


class InterruptedRun(Exception):
    """Nobody is waiting for the result any more."""


def command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"mlnotes.grading.running.inside.{module}", *arguments]


def clean_environment() -> dict[str, str]:
    """The only variables that a learner's code ever sees."""
    return {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ} | {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
        "LANG": "C.UTF-8",
        "TERM": "dumb",
        "MPLBACKEND": "module://mlnotes.grading.running.inside.figures",
        "PYTHONHASHSEED": "0",  # so that a set has the same order in every run
        "JOBLIB_MULTIPROCESSING": "0",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "VECLIB_MAXIMUM_THREADS": "1",
        "PIP_NO_INDEX": "1",
        "PIP_DRY_RUN": "1",
    }


def fill(scratch: Path, job: Job) -> None:
    """Make the scratch folder, with a copy of the job's supporting files and folders."""
    scratch.mkdir()
    for path in job.files:
        if path.is_dir():
            shutil.copytree(path, scratch / path.name, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(path, scratch / path.name)
