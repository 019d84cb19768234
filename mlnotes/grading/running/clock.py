"""Time a cell by the work that it does, so that a busy machine changes no score."""

import os
import time
from contextlib import suppress

import psutil

from mlnotes.grading.running.inside.resources import descendants

SHORTEST = 0.01  # seconds between readings; a cell that is over sooner is not charged
BACKSTOP = 20  # a cell is stopped after this many times its limit in real time


class Meter:
    """The processor time of a process and of all that it starts."""

    def __init__(self, pid: int) -> None:
        self.process = psutil.Process(pid)
        self.totals = {self.process: sum(self.process.cpu_times()[:2])}  # its start-up is free

    def read(self) -> tuple[float, bool]:
        """The seconds used since the last reading, and whether all the processes are asleep."""
        used, asleep = 0.0, True
        for process in [self.process, *descendants(self.process.pid)]:
            with suppress(psutil.Error), process.oneshot():
                total = sum(process.cpu_times()[:2])
                used += total - self.totals.get(process, 0)
                self.totals[process] = total
                asleep &= process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
        return used, asleep and not used


class Clock:
    """One cell's time. A second asleep costs `sleep_rate`, and waiting for a core is free."""

    def __init__(self, meter: Meter, limit: float, sleep_rate: float) -> None:
        self.meter, self.limit, self.sleep_rate = meter, limit, sleep_rate
        self.started = self.read_at = time.monotonic()
        self.spent = 0.0
        self.ending: str | None = None  # "timeout", or "starved" if only the backstop was reached

    def charge(self) -> None:
        """Add the time since the last reading to `spent`."""
        if (elapsed := time.monotonic() - self.read_at) >= SHORTEST:
            self.read_at += elapsed
            used, asleep = self.meter.read()
            most = elapsed * (os.cpu_count() or 1)  # any more was used by earlier cells
            self.spent += elapsed * self.sleep_rate if asleep else min(used, most)

    def has_run_out(self) -> bool:
        self.charge()
        if self.spent > self.limit:
            self.ending = "timeout"
        elif self.read_at - self.started > BACKSTOP * max(self.limit, 1):
            self.ending = "starved"
        return self.ending is not None
