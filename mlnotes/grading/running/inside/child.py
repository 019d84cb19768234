"""The process that runs one notebook: it is sent a cell at a time, and reports on each."""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps, loads
from pathlib import Path
from typing import Any

import psutil

from mlnotes.grading.running.inside.judges import Judges
from mlnotes.grading.running.inside.shell import Output, Shell, explain, limit_behind
from mlnotes.grading.running.inside.testing import run_test
from mlnotes.grading.running.inside.usage import kill_descendants

Message = dict[str, Any]


class Child:
    def __init__(self, home: Path, output: int) -> None:
        self.shell = Shell.headless(home)
        self.output = Output(output + 1)  # one more, so that the grader sees that it was too much
        self.judges = Judges(self.shell.user_ns)
        self.use_signal = hasattr(signal, "setitimer")
        self.late = False
        self.shell.run_cell("pass")  # the first cell pays for IPython's lazy set-up

    def warm_up(self, name: str, seed: int) -> None:
        """Work out the exercise's cases and expected results, which the checker then keeps."""
        from mlnotes.checking import confirm
        from mlnotes.exercises import find

        confirm(find(name), None, seed)

    def serve(self, requests: int, replies: int, refusal: str | None = None) -> None:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in 0, 1, 2:
            os.dup2(nowhere, standard)
        sys.stdout = sys.stderr = self.output
        sys.path.append(os.getcwd())  # last, so that no file here stands in for a library
        signal.signal(signal.SIGINT, signal.default_int_handler)
        getpid, write, pid = os.getpid, os.write, os.getpid()
        for line in open(requests, "rb", closefd=False):  # noqa: SIM115
            request = loads(line)
            token = request.pop("token")
            hello = request["kind"] == "hello"
            reply = {"no_sandbox": refusal} if hello else self.run(request)
            if getpid() != pid:  # the cell forked
                return
            data = f"<{token}>{dumps(reply, default=str)}</{token}>\n".encode()
            while data:
                data = data[write(replies, data) :]
            if refusal:
                return

    def run(self, request: Message) -> Message:
        kind, source = request["kind"], request["source"]
        reply: Message = {}
        error: BaseException | None = None
        self.output.counts = kind == "own"
        try:
            with self.interrupted_after(request["seconds"], request.get("cpu_seconds", 0)):
                if kind == "test":
                    reply = run_test(source, self.shell, self.judges, request["seed"])
                elif kind == "own":
                    error = self.shell.run(source)
                else:
                    if kind == "setup":
                        self.judges.restore()
                    with self.judges.trusting(kind):
                        error = self.shell.run(source)
        except BaseException as escaped:
            error = escaped
        if error is not None:
            reply = {"limit": limit_behind(error)}
            if not self.late:
                self.output.write(explain(error, source) + "\n")
        if self.late:
            reply["limit"] = "timeout"
        return reply | {"output": self.output.take()}

    @contextmanager
    def interrupted_after(self, seconds: float, cpu_seconds: float) -> Iterator[None]:
        """Press the stop button when the time is up. The grader kills whatever ignores it."""

        def interrupt(*_: object) -> None:
            self.late = True
            _thread.interrupt_main()

        self.late = False
        if self.use_signal:
            signal.signal(signal.SIGALRM, interrupt)
            signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e6))
            signal.signal(signal.SIGPROF, interrupt)
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)  # 0 is no limit
        else:
            timer = threading.Timer(min(seconds, 1e6), interrupt)
            timer.start()
        try:
            yield
        finally:
            if self.use_signal:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.setitimer(signal.ITIMER_PROF, 0)
            else:
                timer.cancel()


def follow(grader: psutil.Process) -> None:
    grader.wait()
    kill_descendants(os.getpid())
    os._exit(1)


def main() -> None:
    """Where there is no fork, each notebook has a new Python, with nothing of POSIX in it."""
    grader, home, output = sys.argv[1:]
    del sys.argv[1:]
    threading.Thread(target=follow, args=[psutil.Process(int(grader))], daemon=True).start()
    requests, replies = os.dup(0), os.dup(1)
    child = Child(Path(home), int(output))
    child.use_signal = False
    child.judges.remember()
    child.serve(requests, replies)
    os._exit(0)


if __name__ == "__main__":
    main()
