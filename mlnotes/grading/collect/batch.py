"""Judge each file of a batch by the rest of the batch, and by what the course has already."""

import contextlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations

from mlnotes.course.reading import Unreadable, read_file
from mlnotes.grading.collect.identify import AssignmentFinder, Identification, lesson_of, not_quite
from mlnotes.grading.collect.students import copy_number
from mlnotes.grading.record.attempts import (
    FULLER,
    NOT_STARTED,
    UNKNOWN,
    attempts_that_count,
    is_earlier,
    order,
)
from mlnotes.grading.record.ledger import SubmittedFile

SAMPLE = 3  # this many earlier attempts show what the class was given


@dataclass
class IncomingFile:
    """A file, with what reading it showed. It is `new` if the course has not graded its bytes.

    `answers` and `added` have a digest for each cell of the student's, if they sent several
    notebooks. `traced` are the assignments that a damaged file could be.
    """

    file: SubmittedFile
    verdict: Identification = Identification()
    new: bool = True
    answers: set[str] = field(default_factory=set)
    added: set[str] = field(default_factory=set)
    traced: list[str] = field(default_factory=list)


Batch = dict[str, list[IncomingFile]]  # by account
Earlier = dict[str, list[SubmittedFile]]


def read_together(
    batch: Batch, earlier: Earlier, finder: AssignmentFinder, *, chosen: bool
) -> None:
    """Complete the files. Those that the instructor has `chosen` one by one are not questioned."""
    by_key = defaultdict(list)
    for arrival in (arrival for arrivals in batch.values() for arrival in arrivals):
        by_key[arrival.file.key].append(arrival)
    for key, arrivals in by_key.items():
        if key and not chosen and lesson_of(key) != finder.lesson:
            _question_copies(key, arrivals, earlier, finder)
    worked = [keys for arrivals in batch.values() if (keys := _worked_on(arrivals))]
    counts = Counter(key for keys in worked for key in keys)
    common = [key for key, count in counts.items() if 2 * count > len(worked)]
    for account, arrivals in batch.items():
        _set_aside_unstarted([arrival.file for arrival in arrivals], common)
        _compare_attempts(arrivals)
        for arrival in arrivals:
            file = arrival.file
            if file.problem and not file.key and not arrival.verdict.question:
                file.key = _likeliest(arrival, common, earlier[account], finder)
            elif len(arrivals) == len(common) == 1 and file.key and common[0] not in ("", file.key):
                file.note = f"most of its batch is {lesson_of(common[0])}"


def _worked_on(arrivals: list[IncomingFile]) -> set[str]:
    """The keys of a student's notebooks with work in them, or just "" if none is recognised."""
    files = [a.file for a in arrivals if a.file.problem in ("", UNKNOWN) and not a.file.blank]
    return {file.key for file in files if file.key} or {file.key for file in files}


def _question_copies(
    key: str, arrivals: list[IncomingFile], earlier: Earlier, finder: AssignmentFinder
) -> None:
    """Keep a quiz that was made from this assignment, and is not in source/, from passing for it.

    It takes two of three signs: a difference that a student would hardly make, a difference that
    most of the batch shares, and that grades would be replaced.
    """
    had = {account: attempts_that_count(files).get(key) for account, files in earlier.items()}
    had = {account: file for account, file in had.items() if file and not file.problem}
    editions, new = finder.editions(key), [arrival for arrival in arrivals if arrival.new]
    replacing = any(arrival.file.account in had for arrival in new)
    having = Counter(
        d for _, d in {(a.file.account, d) for a in new for d in a.verdict.differences}
    )
    students = len({arrival.file.account for arrival in new})
    shared = {difference for difference, count in having.items() if count > max(1, students / 2)}
    familiar = {d for arrival in arrivals if not arrival.new for d in arrival.verdict.differences}
    known: dict[str, set[str]] = {}

    def differences(old: SubmittedFile) -> set[str]:
        if old.id not in known:
            known[old.id] = set(editions.other_names(old.path))
            with contextlib.suppress(Unreadable):
                notebook = read_file(finder.classroom.root / old.kept_at, bare=True)
                known[old.id].update(finder.verdict(notebook, old.path, [key]).differences)
        return known[old.id]

    sample = [file for file in had.values() if file][:SAMPLE]
    for arrival in new:
        file, own = arrival.file, had.get(arrival.file.account)
        signs = [
            difference
            for difference, odd in arrival.verdict.differences.items()
            if (difference in shared and (odd or replacing)) or (odd and own)
        ]
        signs += editions.other_names(file.path) if replacing else []
        if signs := [sign for sign in signs if sign not in familiar]:
            usual = set().union(*(differences(old) for old in [*sample, own] if old))
            if signs := [sign for sign in signs if sign not in usual]:
                odd = [sign for sign in signs if arrival.verdict.differences.get(sign, True)]
                because = odd[0] if odd else "this batch was given other cells than the last"
                arrival.verdict = Identification(question=not_quite(key, because))
                file.key, file.problem, file.note = "", UNKNOWN, arrival.verdict.question


def _set_aside_unstarted(files: list[SubmittedFile], common: list[str]) -> None:
    """In a whole course folder, a blank lesson that the class was not set is no attempt at it."""
    blanks = [file for file in files if file.blank and not file.problem]
    if len({file.key for file in blanks}) > 1:
        for file in blanks:
            if file.key not in common:
                file.problem, file.note = NOT_STARTED, "a blank lesson in a folder of lessons"


def _compare_attempts(arrivals: list[IncomingFile]) -> None:
    """Among one student's notebooks, mark those that add nothing, and those that a later undoes."""
    for one, other in permutations([arrival for arrival in arrivals if arrival.answers], 2):
        if one.file.key != other.file.key:
            continue
        if is_earlier(other.file, one.file):
            again = copy_number(one.file.name) > copy_number(other.file.name)  # as Canvas marks it
            if len(other.answers) > len(one.answers) and not again:
                other.file.note = FULLER
        elif one.answers == other.answers:
            one.file.blank |= one.added <= other.added and order(one.file) < order(other.file)
        else:
            one.file.blank |= one.answers < other.answers


def _likeliest(
    arrival: IncomingFile, common: list[str], before: list[SubmittedFile], known: AssignmentFinder
) -> str:
    """The key for a file that cannot be graded, or "". With one, it replaces an earlier attempt."""
    file, usual = arrival.file, common[0] if len(common) == 1 else None
    if file.problem == UNKNOWN or usual == "":
        return usual or ""
    keys = known.named_in(file.path, arrival.traced) or arrival.traced
    if usual and (not keys or any(known.are_twins(key, usual) for key in keys)):
        return usual
    same_name = sorted((old for old in before if old.path == file.path), key=lambda old: old.batch)
    keys = keys or [old.key for old in same_name[-1:]]
    return keys[0] if len(keys) == 1 and keys[0] in known.classroom.assignments else ""
