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
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from mlnotes.course.lessons import CourseError
from mlnotes.grading.running.clock import Clock, Meter
from mlnotes.grading.running.jobs import Job, Limits, NoSandbox

Message = dict[str, Any]  # inside/child.py lists the fields

STARTUP_SECONDS = 300  # for the imports, which no submission is charged for
POLL = 0.1  # seconds
GRACE = 0.5  # seconds that an interrupted cell has to answer before its process is killed
LONGEST_REPLY = 32 * 1024**2
NEEDED_TO_START = [  # no secrets: only what Python needs to find its packages and its caches
    "HOME", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "MPLCONFIGDIR",
    "SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP",
]  # fmt: skip


class Worker(ABC):
    """Runs one notebook at a time, each in a fresh process, which it talks to in lines of JSON."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.abandoned = False  # set by another thread, when nobody wants the result any more

    @abstractmethod
    def launch(self, job: Job, setup: Message) -> None:
        """Start a process in the job's folder."""

    @abstractmethod
    def stop(self) -> str | None:
        """End the process and all that it started. Returns the limit or signal that ended it."""

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Write to the process."""

    @abstractmethod
    def receive(self) -> bytes | None:
        """Some bytes from the process: None if there are none yet, and b"" if it has gone."""

    def start(self, job: Job, setup: Message) -> None:
        """Launch a process, and wait until it has loaded what `setup` names and is confined."""
        self.launch(job, setup)
        deadline = time.monotonic() + STARTUP_SECONDS
        try:
            reply = self.ask({**setup, "kind": "start"}, lambda: time.monotonic() > deadline)
        except (EOFError, TimeoutError):
            self.stop()
            raise CourseError(
                "The process that runs notebooks did not start. Any message above says why."
            ) from None
        if reply["no_sandbox"]:
            self.stop()
            raise NoSandbox(reply["no_sandbox"])
        self.meter = Meter(reply["pid"])

    def run(self, request: Message, clock: Clock) -> Message:
        """Run a cell. When its time is up, interrupt it, and give it a moment more to reply."""
        grace: Clock | None = None

        def is_too_late() -> bool:
            nonlocal grace
            if grace:
                return grace.has_run_out()
            if clock.has_run_out():
                grace = Clock(self.meter, min(GRACE, clock.limit), sleep_rate=1)
                with suppress(psutil.Error, ValueError):  # it has gone, or this is Windows
                    self.meter.process.send_signal(signal.SIGINT)
            return False

        try:
            return self.ask(request, is_too_late)
        finally:
            clock.charge()

    def ask(self, request: Message, is_too_late: Callable[[], bool]) -> Message:
        """The process's reply. Raises TimeoutError if that is too late, or EOFError if it crashes.

        The reply must come between tags with a random token, so nothing that a cell prints is one.
        """
        token = secrets.token_hex(16)
        received, end = bytearray(), f"</{token}>\n".encode()
        try:
            self.send(json.dumps({**request, "token": token}).encode() + b"\n")
            due = time.monotonic() + POLL
            while end not in received[-100_000:]:
                if self.abandoned:
                    raise CourseError("The run was abandoned.")
                if time.monotonic() >= due:
                    if is_too_late():
                        raise TimeoutError
                    due = time.monotonic() + POLL
                if (data := self.receive()) == b"" or len(received) > LONGEST_REPLY:
                    raise EOFError
                received += data or b""
            reply = json.loads(received.partition(f"<{token}>".encode())[2].partition(end)[0])
        except TimeoutError:  # which is an OSError too
            raise
        except (OSError, ValueError, RecursionError) as error:
            raise EOFError from error
        if not isinstance(reply, dict):
            raise EOFError
        return reply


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


def make_scratch(scratch: Path, job: Job) -> None:
    """Make the scratch folder, with a copy of the job's supporting files and folders."""
    scratch.mkdir()
    for path in job.files:
        if path.is_dir():
            shutil.copytree(path, scratch / path.name, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(path, scratch / path.name)
