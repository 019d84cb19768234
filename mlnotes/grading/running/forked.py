"""Fresh processes in a few milliseconds, forked from a warm one that never sees a submission."""

import json
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from mlnotes.grading.running.inside.folders import remove
from mlnotes.grading.running.jobs import Job, Limits
from mlnotes.grading.running.worker import Message, Worker, clean_environment, command, fill


class ForkedWorker(Worker):
    """`control` leads to the warm process (inside/keeper.py), and `channel` to its child."""

    def __init__(self, limits: Limits, confined: bool, private: Sequence[Path]) -> None:
        super().__init__(limits)
        self.settings = {
            **asdict(limits),
            "confined": confined,
            "private": [str(path.resolve()) for path in private],
        }
        self.keeper: subprocess.Popen[bytes] | None = None

    def start(self, job: Job, needs: Message) -> None:
        if self.keeper is None:
            self.warm_up()
        fill(self.home / "scratch", job)
        order = {**needs, "folder": job.folder and str(job.folder.resolve())}
        self.channel, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # a keeper that has died is reported by greet
            socket.send_fds(self.control, [b"!"], [theirs.fileno()])
            self.control.sendall(json.dumps(order).encode() + b"\n")
        self.greet(needs)

    def warm_up(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="mlnotes-")).resolve()
        self.control, theirs = socket.socketpair()
        with theirs:
            self.keeper = subprocess.Popen(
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
        except (OSError, ValueError):  # an unconfined child can kill its keeper
            self.close()
            return None

    def send(self, data: bytes, seconds: float) -> None:
        self.channel.settimeout(seconds)
        self.channel.sendall(data)

    def receive(self, seconds: float) -> bytes:
        self.channel.settimeout(seconds)
        return self.channel.recv(65536)

    def close(self) -> None:
        if self.keeper is not None:
            self.control.close()
            with suppress(subprocess.TimeoutExpired):
                self.keeper.wait(10)
            self.keeper.kill()
            self.keeper.wait()
            self.keeper = None
            remove(self.home)
