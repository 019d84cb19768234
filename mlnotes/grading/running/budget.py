"""How a submission's time is shared among its cells."""

from collections.abc import Sequence

from mlnotes.grading.running.steps import Step

SLEEPING = 0.25  # what a second's sleep costs: little, since only an endless one must be stopped
MOMENT = 1 / 500  # of the limit: enough for a cell that only defines things
ASIDES = 1 / 20  # of the limit


class Budget:
    """The seconds left in each of four separate pots, so that none can drain another.

    "work" is for the assignment's own cells, "added" for added cells that a test may rely on, and
    "aside" for the other added cells. "again" is for whatever a restart must repeat.
    """

    def __init__(self, seconds: float) -> None:
        self.limit = seconds
        self.left = dict(work=seconds, added=seconds, aside=ASIDES * seconds, again=seconds)
        self.hung = False  # a test has run out of time, so more may be endless

    def allow(self, pot: str, step: Step, later: Sequence[Step]) -> float:
        """The seconds that a step may take: as a rule half of its pot, so the rest have some."""
        left = self.left[pot]
        if pot == "added" and left > -self.limit:
            return max(left / 2, MOMENT * self.limit)
        if pot != "work" or not any(other.pot == pot for other in later):
            return left
        if not step.is_course_check:
            return left / 2
        tests = sum(other.kind == "test" for other in later)
        return left / (2 + tests) if self.hung else min(left / 2, self.limit / 3)
