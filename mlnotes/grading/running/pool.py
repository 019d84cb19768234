"""Run many submissions at once, one a core."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import replace
from pathlib import Path
from queue import LifoQueue
from typing import Self

from mlnotes.grading.running.forked import ForkedWorker
from mlnotes.grading.running.inside import sandbox
from mlnotes.grading.running.jobs import Job, Limits, NoSandbox, Result
from mlnotes.grading.running.spawned import SpawnedWorker
from mlnotes.grading.running.steps import Step, steps_of
from mlnotes.grading.running.submission import run_submission
from mlnotes.grading.running.worker import Worker

CAN_FORK = hasattr(os, "fork")


class Pool:
    """A worker for each core. Up to `expected` of them start while the caller prepares its jobs.

    When `confined`, the `private` folders stay unreadable even if they lie among Python's files.
    """

    def __init__(
        self, limits: Limits, *, confined: bool, private: Sequence[Path] = (), expected: int = 1
    ) -> None:
        if confined and (reason := sandbox.why_not()):
            raise NoSandbox(reason)
        self.limits, self.expected = limits, expected
        self.forked = [ForkedWorker(limits, confined, private) for _ in range(cores()) if CAN_FORK]
        self.workers: Sequence[Worker] = self.forked or [
            SpawnedWorker(limits) for _ in range(cores())
        ]
        self.idle: LifoQueue[Worker] = LifoQueue()  # last in, first out: a warm one is used again
        for worker in reversed(self.workers):
            self.idle.put(worker)
        self.threads = ThreadPoolExecutor(len(self.workers))

    def __enter__(self) -> Self:
        for worker in self.forked[: self.expected]:
            worker.warm_up()
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self.workers:
            worker.abandoned = True
        self.threads.shutdown(cancel_futures=True)
        for worker in self.forked:
            worker.close()

    def run(self, jobs: Iterable[Job], seed: int, seconds: float) -> Iterator[Result]:
        """A result for each job, in any order. Jobs are taken only as they are needed.

        The seed decides the secret cases and the notebooks' random numbers.
        """
        limits = replace(self.limits, seconds=seconds)
        pending: set[Future[Result]] = set()
        for job in jobs:
            steps = steps_of(job.notebook, job.added, job.shown)
            pending.add(self.threads.submit(self._run, job, steps, limits, seed))
            if len(pending) >= 3 * len(self.workers):
                done, pending = wait(pending, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(pending))

    def _run(self, job: Job, steps: list[Step], limits: Limits, seed: int) -> Result:
        worker = self.idle.get()
        try:
            return run_submission(job, steps, worker, limits, seed)
        finally:
            self.idle.put(worker)


def run_all(
    jobs: Iterable[Job], limits: Limits, *, confined: bool, private: Sequence[Path] = ()
) -> Iterator[Result]:
    """Run the jobs in a pool of their own."""
    with Pool(limits, confined=confined, private=private) as pool:
        yield from pool.run(jobs, 0, limits.seconds)


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
