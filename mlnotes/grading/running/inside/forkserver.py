"""The fork server: it forks a child for each submission, watches it, and clears up after it.

It is handed only the end of a socket for the child to talk through, so no child can find another
submission in its memory. When the grader ends, for whatever reason, so do it and its children.
"""

import gc
import json
import os
import resource
import select
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from mlnotes.grading.running.inside import pools, sandbox, syscalls
from mlnotes.grading.running.inside.child import Child
from mlnotes.grading.running.inside.resources import kill_descendants, limit_passed, remove, size_of

WATCH_EVERY = 0.1  # seconds


class ForkServer:
    def __init__(self, control: socket.socket, settings: dict[str, Any]) -> None:
        self.control = control
        self.settings = settings
        self.home = Path.cwd()
        self.scratch = self.home / "scratch"
        self.child = Child(self.home, settings["output"])
        self.sandbox: sandbox.Sandbox | None = None
        syscalls.adopt_orphans()
        if settings["confined"] and sys.platform == "linux":
            pools.allow_pools()
        self.settle()

    def serve(self) -> None:
        """For each order: fork, watch until the grader says stop, and report how it ended."""
        while channels := socket.recv_fds(self.control, 1, 1)[1]:
            with self.control.makefile("rb") as orders:
                order = json.loads(orders.readline())
            if self.settings["confined"] and self.sandbox is None:  # it needs the scratch folder
                private = [Path(path) for path in self.settings["private"]]
                self.sandbox = sandbox.Sandbox(self.scratch, [*private, self.home.parent])
            if self.child.preload(order):  # once here, not again in every child
                self.settle()
            disk = size_of(self.scratch) + self.settings["disk"]  # the given files do not count
            if (pid := os.fork()) == 0:
                self.become_child(channels[0], order["folder"])
            os.close(channels[0])
            ending = self.watch(pid, disk)
            asked = self.control.recv(1)  # empty if the grader has gone
            remove(self.scratch)
            if asked:
                self.control.sendall(json.dumps(ending).encode())

    def settle(self) -> None:
        """Note the memory in use so far, which no child is charged for."""
        self.size = psutil.Process().memory_info()
        gc.freeze()  # else a child's garbage collector would make it copy the memory that it shares

    def become_child(self, channel: int, folder: str | None) -> NoReturn:
        try:
            self.control.close()
            os.setsid()
            syscalls.adopt_orphans()
            syscalls.die_with_parent()
            os.chdir(folder or self.scratch)
            os.environ["TMPDIR"] = str(self.scratch)
            limit(resource.RLIMIT_CORE, 0)
            limit(resource.RLIMIT_AS, self.size.vms + 2 * self.settings["memory"])
            if folder is None:  # in a learner's own folder, no file may be cut short
                limit(resource.RLIMIT_FSIZE, self.settings["disk"])
            refusal = self.sandbox.enter() if self.sandbox else None
            self.child.serve(channel, channel, refusal)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)

    def watch(self, pid: int, disk: float) -> str | None:
        """End the child when the grader says so. Returns any limit or crash that came first."""
        memory = self.size.rss + self.settings["memory"]
        ending = None
        while not (ending or select.select([self.control], [], [], WATCH_EVERY)[0]):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                break
            ending = limit_passed(pid, self.scratch, memory, disk)
        for kill in os.killpg, os.kill:
            with suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(ChildProcessError):  # raised once no adopted grandchild is left
            while True:
                if os.waitpid(-1, os.WNOHANG)[0] == 0:
                    kill_descendants(os.getpid())
                    time.sleep(0.001)
        fatal = {-crash: crash.name for crash in (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS)}
        return ending or fatal.get(code)


def limit(kind: int, most: int) -> None:
    with suppress(ValueError, OSError):  # it is lower already, or macOS does not have it
        resource.setrlimit(kind, (most, most))


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    home = Path.cwd()
    settings = json.loads(sys.argv.pop())
    try:
        with suppress(ConnectionError):
            ForkServer(control, settings).serve()
    finally:
        remove(home)
    os._exit(0)


if __name__ == "__main__":
    main()
