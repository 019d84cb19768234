"""Fresh processes in a few milliseconds, forked from a server that has loaded the libraries."""

import json
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from mlnotes.grading.running.inside.resources import remove
from mlnotes.grading.running.jobs import Job, Limits
from mlnotes.grading.running.worker import (
    POLL,
    STARTUP_SECONDS,
    Message,
    Worker,
    clean_environment,
    command,
    make_scratch,
)


class ForkedWorker(Worker):
    """`control` leads to the fork server (inside/forkserver.py), and `channel` to its child."""

    def __init__(self, limits: Limits, confined: bool, private: Sequence[Path]) -> None:
        super().__init__(limits)
        self.settings = {
            **asdict(limits),
            "confined": confined,
            "private": [str(path.resolve()) for path in private],
        }
        self.server: subprocess.Popen[bytes] | None = None

    def launch(self, job: Job, setup: Message) -> None:
        if self.server is None:
            self.warm_up()
        make_scratch(self.home / "scratch", job)
        order = {**setup, "folder": job.folder and str(job.folder.resolve())}
        self.channel, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # if the server has died, `start` reports it
            socket.send_fds(self.control, [b"!"], [theirs.fileno()])
            self.control.sendall(json.dumps(order).encode() + b"\n")

    def warm_up(self) -> None:
        """Start the fork server, without waiting for it."""
        self.home = Path(tempfile.mkdtemp(prefix="mlnotes-")).resolve()
        self.control, theirs = socket.socketpair()
        with theirs:
            self.server = subprocess.Popen(
                command("forkserver", json.dumps(self.settings)),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd=self.home,
                env=clean_environment(),
                start_new_session=True,  # to outlive a killed grader, and clear up after it
            )

    def stop(self) -> str | None:
        self.channel.close()
        self.control.settimeout(30)
        try:
            self.control.sendall(b".")
            return json.loads(self.control.recv(1000))
        except (OSError, ValueError):  # an unconfined child can kill its fork server
            self.close()
            return None

    def send(self, data: bytes) -> None:
        self.channel.settimeout(STARTUP_SECONDS)
        self.channel.sendall(data)

    def receive(self) -> bytes | None:
        self.channel.settimeout(POLL)
        try:
            return self.channel.recv(65536)
        except TimeoutError:
            return None

    def close(self) -> None:
        """End the fork server."""
        if self.server is not None:
            self.control.close()
            with suppress(subprocess.TimeoutExpired):
                self.server.wait(10)
            self.server.kill()
            self.server.wait()
            self.server = None
            remove(self.home)
