"""What `mlnotes grade` prints when it has finished."""

import shlex
from collections import Counter
from statistics import median

from mlnotes.grading.classroom import Classroom
from mlnotes.grading.publish.pages import GRADES, REPORT
from mlnotes.grading.record.rows import GradeRow
from mlnotes.grading.record.status import Status
from mlnotes.grading.wording import counted, format_score

MOST_LISTED = 10


def print_summary(classroom: Classroom, rows: list[GradeRow], before: dict[str, float]) -> None:
    """`before` has the score that each file had before this run, by its id."""
    for lesson in dict.fromkeys(row.lesson for row in rows if row.score is not None):
        mine = [row for row in rows if row.lesson == lesson]
        totals = [row.score for row in mine if row.score is not None]
        print(
            f"{lesson}: {counted(len(totals), 'notebook')} graded, "
            f"median {format_score(median(totals))} of {format_score(mine[0].max_score)}."
        )
    moved = []
    for row in rows:
        old, new = format_score(before.get(row.file.id)), format_score(row.score)
        if old and new and old != new:
            moved.append(f"{row.student}, {row.lesson}: {old} to {new}")
    if moved:
        print(f"Regrading moved {counted(len(moved), 'score')}:", *moved, sep="\n  ")
    if statuses := Counter(row.status for row in rows if row.score is None):
        print("With no score:", ", ".join(f"{n} {status}" for status, n in statuses.items()) + ".")
    if waiting := sum(row.status == Status.NEEDS_MARKING for row in rows):
        print(f"{counted(waiting, 'notebook')} to mark by hand: mlnotes teach {classroom.root}")
    if held := sum(row.status == Status.NEEDS_REVIEW for row in rows):
        accept = f"mlnotes accept STUDENT --course {shlex.quote(str(classroom.root))}"
        print(f"{counted(held, 'score')} held for review. Settle each in Formgrader, or: {accept}")
    if attention := [row for row in rows if row.attention and row.status != Status.NEEDS_MARKING]:
        print("\nFor you to look at:")
        for row in attention[:MOST_LISTED]:
            print(f"  {row.student}, {row.file.name or 'no file'}: {row.status}. {row.note[:200]}")
        if len(attention) > MOST_LISTED:
            print(f"  ... and {len(attention) - MOST_LISTED} more, in the report.")
    print(f"\nGrades    {classroom.root / GRADES}")
    print(f"Report    {classroom.root / REPORT}")
    print(f"Feedback  {classroom.root / classroom.layout.feedback_directory}")
