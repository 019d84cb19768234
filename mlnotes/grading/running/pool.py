"""Run many submissions at once, one a core."""

import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from pathlib import Path
from queue import LifoQueue

from mlnotes.grading.running.forked import ForkedKernel
from mlnotes.grading.running.inside import sandbox
from mlnotes.grading.running.jobs import Job, Limits, NoSandbox, Result
from mlnotes.grading.running.kernel import Kernel
from mlnotes.grading.running.spawned import SpawnedKernel
from mlnotes.grading.running.steps import Step, steps_of
from mlnotes.grading.running.submission import run_submission

CAN_FORK = hasattr(os, "fork")


def run_all(
    jobs: Iterable[Job], limits: Limits, *, confined: bool, private: Sequence[Path] = ()
) -> Iterator[Result]:
    """A result for each job, in any order. Jobs are taken only as they are needed.

    When `confined`, the `private` folders stay unreadable even if they lie among Python's files.
    """
    if confined and (reason := sandbox.why_not()):
        raise NoSandbox(reason)
    return _results(jobs, limits, confined, private)


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _results(
    jobs: Iterable[Job], limits: Limits, confined: bool, private: Sequence[Path]
) -> Iterator[Result]:
    seed = secrets.randbits(32)
    kernels: list[Kernel] = [
        ForkedKernel(limits, confined, private) if CAN_FORK else SpawnedKernel(limits)
        for _ in range(cores())
    ]
    idle: LifoQueue[Kernel] = LifoQueue()
    for kernel in kernels:
        idle.put(kernel)

    def run(job: Job, steps: list[Step]) -> Result:
        kernel = idle.get()
        try:
            return run_submission(job, steps, kernel, limits, seed)
        finally:
            idle.put(kernel)

    threads = ThreadPoolExecutor(len(kernels))
    pending: set[Future[Result]] = set()
    try:
        for job in jobs:
            pending.add(threads.submit(run, job, steps_of(job.notebook)))
            if len(pending) >= 3 * len(kernels):
                done, pending = wait(pending, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(pending))
    finally:
        for kernel in kernels:
            kernel.abandon()
        threads.shutdown(cancel_futures=True)
        for kernel in kernels:
            kernel.close()
