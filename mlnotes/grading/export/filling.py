"""Put the final scores into a table, and list all that the instructor should know about it."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from mlnotes.grading.export.roster import ANONYMOUS, SAY_WHO
from mlnotes.grading.export.totals import Totals
from mlnotes.grading.lms.sheets import GradeColumn, GradeSheet, SheetRow
from mlnotes.grading.record.rows import COLUMNS, GradeRow
from mlnotes.grading.record.status import HELD, Status
from mlnotes.grading.tables import number, to_csv
from mlnotes.grading.wording import counted, format_score


def fill_column(
    sheet: GradeSheet,
    column: GradeColumn,
    lesson: str,
    totals: Totals,
    matched: dict[SheetRow, GradeRow],
    course: Path,
) -> None:
    """Write one lesson's final scores into one column, scaled to its maximum."""
    lists, scaled, filled = defaultdict(list), "", 0
    for row, total in matched.items():
        before = row.cells[column.index].strip()
        kept = "" if number(before) is None else f" The sheet's {before} stays."
        if before.upper() == "EX":
            lists["Not filled in"].append(f"{row}: excused.")
        elif total.score is None:
            lists["Not filled in"].append(f"{row}: {total.status}. {total.note}{kept}")
        elif not total.max_score:
            lists["Not filled in"].append(f"{row}: {lesson} has no points.{kept}")
        elif total.status in HELD:
            held = f"{row}: {_so_far(total)}{kept} {_how_to_settle(total, course)}"
            lists["Held, and left as the sheet had them"].append(held)
        else:
            ours, top = total.max_score, column.maximum or total.max_score
            score = row.cells[column.index] = format_score(total.score * top / ours)
            filled += 1
            if top != ours:
                scaled = f", scaled from {format_score(ours)} to {format_score(top)} points"
            if before not in ("", "-") and number(before) != number(score):
                lists["Changed from the sheet's grade"].append(f"{row}: {before} to {score}")
            if total.late:
                lists["Late, with nothing taken off"].append(str(row))
            if sheet.lms == "moodle" and float(score) > top + 0.005:
                lists["Above the maximum, which Moodle will not take"].append(str(row))
    print(f"{lesson}: {counted(filled, 'grade')} in the column '{column}'{scaled}.")
    for heading, lines in lists.items():
        _print_list(heading, lines)
    placed = {total.student for total in matched.values()}
    if unplaced := [total for student, total in totals.items() if student not in placed]:
        lines = [f"{t.student}: {format_score(t.score) if t.final else t.status}" for t in unplaced]
        _print_list("Handed in, but not matched to one row of the sheet", lines)
        print(f"  {ANONYMOUS if any(t.student.anonymous for t in unplaced) else SAY_WHO}")
    _print_list("In the sheet, with no submission", (r for r in sheet.rows if r not in matched))


def plain_table(totals: list[GradeRow], course: Path) -> bytes:
    """A CSV with a row for each student and lesson."""
    unscored = (total for total in totals if total.score is None)
    _print_list(
        "With no score", (f"{t.student}, {t.lesson}: {t.status}. {t.note}" for t in unscored)
    )
    held = (total for total in totals if total.status in HELD)
    lines = (f"{t.student}, {t.lesson}: {_so_far(t)} {_how_to_settle(t, course)}" for t in held)
    _print_list("Held, so not final", lines)
    return to_csv([COLUMNS, *(total.cells() for total in totals)])


def _so_far(total: GradeRow) -> str:
    return f"{total.status}, with {format_score(total.score)} so far. {total.note}"


def _how_to_settle(total: GradeRow, course: Path) -> str:
    where = [] if course == Path("my-class") else ["--course", str(course)]
    if total.status == Status.NEEDS_MARKING:
        return f"To mark it: {shlex.join(['mlnotes', 'teach', *where[1:]])}"
    command = ["mlnotes", "accept", total.file.account, "--lesson", total.lesson, *where]
    return f"To make it final: {shlex.join(command)}"


def _print_list(heading: str, lines: Iterable[object]) -> None:
    if lines := list(lines):
        print(f"{heading} ({len(lines)}):", *lines, sep="\n  ")
