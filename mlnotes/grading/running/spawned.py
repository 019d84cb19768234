"""Fresh processes where there is no fork, as on Windows: slower, and never confined."""

import os
import queue
import subprocess
import tempfile
import threading
from pathlib import Path

from mlnotes.grading.running.inside.resources import kill_descendants, limit_passed, remove, size_of
from mlnotes.grading.running.jobs import Job
from mlnotes.grading.running.worker import (
    POLL,
    Message,
    Worker,
    clean_environment,
    command,
    make_scratch,
)


class SpawnedWorker(Worker):
    """Starts a new Python each time, and talks to it through its standard input and output."""

    def launch(self, job: Job, setup: Message) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="mlnotes-"))
        self.ending: str | None = None
        make_scratch(self.home / "scratch", job)
        self.disk = size_of(self.home) + self.limits.disk  # the assignment's files do not count
        self.process = subprocess.Popen(
            command("child", str(os.getpid()), str(self.home), str(self.limits.output)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=job.folder or self.home / "scratch",
            env=clean_environment(),
        )
        self.inbox: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=listen, args=(self.process, self.inbox), daemon=True).start()

    def stop(self) -> str | None:
        if self.process.poll() is None:
            kill_descendants(self.process.pid)
            self.process.kill()
        self.process.wait()
        assert self.process.stdin
        self.process.stdin.close()
        remove(self.home)
        return self.ending

    def send(self, data: bytes) -> None:
        assert self.process.stdin
        while data:
            data = data[self.process.stdin.write(data) :]

    def receive(self) -> bytes | None:
        try:
            return self.inbox.get(timeout=POLL)
        except queue.Empty:
            self.ending = limit_passed(self.process.pid, self.home, self.limits.memory, self.disk)
            return b"" if self.ending or self.process.poll() is not None else None


def listen(process: subprocess.Popen[bytes], inbox: queue.Queue[bytes]) -> None:
    """Pass on what the process writes: a pipe cannot be read with a time-out on Windows."""
    assert process.stdout
    with process.stdout as pipe:
        while data := pipe.read(65536):
            inbox.put(data)
    inbox.put(b"")
