"""The status column of grades.csv. docs/teaching.md says what each one means."""

from enum import StrEnum


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs marking"
    NEEDS_REVIEW = "needs review"
    NOT_GRADED = "not graded yet"
    SUPERSEDED = "superseded"
    # The rest are problems with the file itself, which are found when it is taken in.
    UNREADABLE = "unreadable"
    UNKNOWN_LESSON = "unknown lesson"
    NOT_A_NOTEBOOK = "not a notebook"
    NOTHING = "nothing handed in"
    NOT_STARTED = "not started"


HELD = (Status.NEEDS_REVIEW, Status.NEEDS_MARKING)  # a score so far, which must not be uploaded
NO_ATTEMPT = (Status.NOTHING, Status.NOT_STARTED)
