"""Add up each student's notebooks into one grade for each lesson."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from mlnotes.grading.assignments import Assignment
from mlnotes.grading.record.ledger import Student
from mlnotes.grading.record.rows import GradeRow
from mlnotes.grading.record.status import HELD, Status
from mlnotes.grading.wording import format_score

Totals = dict[Student, GradeRow]  # for one lesson; a row's file is the student's latest upload


def by_lesson(rows: list[GradeRow], assignments: Iterable[Assignment]) -> dict[str, Totals]:
    """The totals of each lesson, with the status of the notebook that is furthest from final.

    Files of no known lesson are under "".
    """
    max_scores: dict[str, float] = defaultdict(float)
    for assignment in assignments:
        max_scores[assignment.lesson] += assignment.max_score
    handed_in = defaultdict(list)
    for row in rows:
        handed_in[row.lesson, row.student].append(row)
    totals: dict[str, Totals] = defaultdict(dict)
    for (lesson, student), theirs in handed_in.items():
        parts = [row for row in theirs if row.counts]
        if parts := [row for row in parts if row.max_score != 0] or parts:
            scores = [row.score for row in parts if row.score is not None]
            worst = max(parts, key=_distance_from_final)
            totals[lesson][student] = replace(
                worst,
                file=max((row.file for row in theirs), key=lambda f: (f.attempt, f.digest)),
                score=sum(scores) if len(scores) == len(parts) else None,
                max_score=max_scores[lesson] or worst.max_score,
                note=" ".join(dict.fromkeys(row.note for row in parts if row.note)),
                late=any(row.late for row in parts),
            )
    return dict(totals)


def _distance_from_final(row: GradeRow) -> tuple[bool, ...]:
    return row.score is None, row.status == Status.NEEDS_REVIEW, row.status in HELD


def with_names(totals: Totals) -> Totals:
    """Move each grade that was given anonymously to the student who has the same upload by name."""
    named = {(t.file.attempt, t.file.digest): t for t in totals.values() if not t.student.anonymous}
    found = dict(totals)
    for hidden in (total for total in totals.values() if total.student.anonymous):
        if known := named.get((hidden.file.attempt, hidden.file.digest)):
            del found[hidden.student]
            if hidden.final and not known.final:
                found[known.student] = replace(hidden, student=known.student, file=known.file)
            elif hidden.final and format_score(hidden.score) != format_score(known.score):
                note = (
                    f"The same work has {format_score(hidden.score)} as {hidden.student}: "
                    "give both the same marks in Formgrader."
                )
                found[known.student] = replace(
                    known, score=None, status=Status.NEEDS_REVIEW, note=note
                )
    return found
