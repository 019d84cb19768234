"""How a submission's time is shared among its cells."""

from collections.abc import Sequence

from mlnotes.grading.running.steps import Step

MOMENT = 1 / 500  # of the limit: enough for a cell that only defines things


class Budget:
    """The seconds left in four separate allowances, so that no kind of cell can starve another."""

    def __init__(self, seconds: float) -> None:
        self.limit = seconds
        self.left = {
            "assignment": seconds,  # the assignment's own cells
            "added": seconds,  # added cells that a test may rely on, or that a person will mark
            "unneeded": seconds / 20,  # the other added cells
            "repeats": seconds,  # cells that must run again after a restart
        }
        self.a_test_hung = False  # so more of the answers may be endless

    def seconds_for(self, step: Step, allowance: str, later: Sequence[Step]) -> float:
        """The time that a step may take: as a rule half of what is left, so the rest have some."""
        left = self.left[allowance]
        if allowance == "added" and left > -self.limit:
            return max(left / 2, MOMENT * self.limit)
        if allowance != "assignment" or not any(other.allowance == allowance for other in later):
            return left
        if not step.is_course_check:
            return left / 2
        tests = sum(other.kind == "test" for other in later)
        return left / (2 + tests) if self.a_test_hung else min(left / 2, self.limit / 3)
