"""Time a cell by the work that it does, so that a busy machine changes no score."""

import os
import time
from contextlib import suppress

import psutil

from mlnotes.grading.running.inside.resources import descendants

BLINK = 0.01  # seconds; a cell that is over sooner is not worth measuring
BACKSTOP = 20  # times a cell's allowance, by the clock on the wall


class Meter:
    """The processor time of a process and of all that it starts."""

    def __init__(self, pid: int) -> None:
        self.process = psutil.Process(pid)
        self.seen: dict[psutil.Process, float] = {}

    def read(self) -> tuple[float, bool]:
        """The seconds used since the last reading, and whether all of them are asleep."""
        used, asleep = 0.0, True
        for process in [self.process, *descendants(self.process.pid)]:
            with suppress(psutil.Error), process.oneshot():
                total = sum(process.cpu_times()[:2])
                used += total - self.seen.get(process, 0)
                self.seen[process] = total
                asleep &= process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
        return used, asleep and not used


class Clock:
    """One cell's time: its work, and its sleep at the rate `sleeping`. Queueing is free."""

    def __init__(self, meter: Meter, seconds: float, sleeping: float) -> None:
        self.meter, self.seconds, self.sleeping = meter, seconds, sleeping
        self.started = self.read_at = time.monotonic()
        self.spent = 0.0
        self.ending: str | None = None  # "timeout", or "starved" if only the wall's clock ran out

    def tick(self) -> None:
        now = time.monotonic()
        if (elapsed := now - self.read_at) < BLINK:
            return
        self.read_at = now
        used, asleep = self.meter.read()
        most = elapsed * (os.cpu_count() or 1)  # any more was used by earlier cells
        self.spent += elapsed * self.sleeping if asleep else min(used, most)
        if self.spent > self.seconds:
            self.ending = "timeout"
        elif now - self.started > BACKSTOP * max(self.seconds, 1):
            self.ending = "starved"
