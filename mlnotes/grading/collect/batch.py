"""What a file alone does not show, but the rest of its batch or the course's records do."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations

from mlnotes.course.reading import Unreadable, read_file
from mlnotes.grading.assignments import lesson_of_key
from mlnotes.grading.collect.identify import AssignmentFinder, Identification, not_quite
from mlnotes.grading.file_names import copy_number
from mlnotes.grading.record.attempts import HAS_MORE_ANSWERS, attempts_that_count, is_earlier, order
from mlnotes.grading.record.ledger import SubmittedFile
from mlnotes.grading.record.status import Status

SAMPLE = 3  # this many earlier attempts show what the class was given


@dataclass
class IncomingFile:
    """A file of the batch, with what reading it showed."""

    file: SubmittedFile
    found: Identification = Identification()
    new: bool = True  # the course has not had these bytes for this assignment
    possible_keys: list[str] = field(default_factory=list)  # if it is damaged
    # If the student sent several notebooks: a digest of each answer, and of each cell they added.
    answers: set[str] = field(default_factory=set)
    added: set[str] = field(default_factory=set)


def judge_together(
    batch: dict[str, list[IncomingFile]],
    earlier: dict[str, list[SubmittedFile]],
    finder: AssignmentFinder,
    picked: bool,
) -> None:
    """Complete the files, which are by account. Those `picked` by the instructor are believed."""
    by_key = defaultdict(list)
    for each in (each for theirs in batch.values() for each in theirs):
        by_key[each.file.key].append(each)
    for key, incoming in by_key.items():
        if key and not picked and lesson_of_key(key) != finder.lesson:
            _question_lookalikes(key, incoming, earlier, finder)
    worked_on = [keys for theirs in batch.values() if (keys := _keys_with_work(theirs))]
    counts = Counter(key for keys in worked_on for key in keys)
    common = [key for key, count in counts.items() if 2 * count > len(worked_on)]
    usual = common[0] if len(common) == 1 else None  # what the class was set; "" if it is unknown
    for account, theirs in batch.items():
        blanks = [each.file for each in theirs if each.file.blank and not each.file.problem]
        for file in blanks if len({file.key for file in blanks}) > 1 else ():
            if file.key not in common:
                file.problem, file.note = (
                    Status.NOT_STARTED,
                    "a blank lesson in a folder of lessons",
                )
        _compare_attempts(theirs)
        for each in theirs:
            file = each.file
            if file.problem and not file.key and not each.found.question:
                file.key = _likeliest_key(each, usual, earlier[account], finder)
            elif len(theirs) == 1 and usual and file.key not in ("", usual):
                file.note = f"most of its batch is {lesson_of_key(usual)}"


def _keys_with_work(incoming: list[IncomingFile]) -> set[str]:
    """The keys of a student's notebooks that are not blank, or just "" if none is recognised."""
    notebooks = [each.file for each in incoming if each.file.problem in ("", Status.UNKNOWN_LESSON)]
    keys = {file.key for file in notebooks if not file.blank}
    return keys - {""} or keys


def _question_lookalikes(
    key: str,
    incoming: list[IncomingFile],
    earlier: dict[str, list[SubmittedFile]],
    finder: AssignmentFinder,
) -> None:
    """Keep a quiz that was made from this assignment, and is not in source/, from passing for it.

    A difference from the assignment is questioned if two of these hold: a student would hardly
    make it, most of the batch shares it, and grades would be replaced. One that the class's earlier
    notebooks have too is never questioned.
    """
    counting = {who: attempts_that_count(files).get(key) for who, files in earlier.items()}
    graded = {who: file for who, file in counting.items() if file and not file.problem}
    versions, new = finder.versions(key), [each for each in incoming if each.new]
    students = {each.file.account for each in new}
    replacing = not students.isdisjoint(graded)
    having = Counter(d for _, d in {(n.file.account, d) for n in new for d in n.found.differences})
    shared = {
        difference for difference, count in having.items() if count > max(1, len(students) / 2)
    }
    familiar = {d for each in incoming if not each.new for d in each.found.differences}

    @cache
    def earlier_differences(account: str) -> set[str]:
        old = graded[account]
        try:
            notebook = read_file(finder.classroom.root / old.kept_at, bare=True)
        except Unreadable:
            return {*versions.quiz_words(old.path)}
        found = finder.identify(notebook, old.path, [key])
        return {*versions.quiz_words(old.path), *found.differences}

    for each in new:
        file, differences = each.file, each.found.differences
        signs = [
            difference
            for difference, odd in differences.items()
            if (difference in shared and (odd or replacing)) or (odd and file.account in graded)
        ]
        signs += versions.quiz_words(file.path) if replacing else []
        compared = graded.keys() & [*list(graded)[:SAMPLE], file.account]
        signs = [
            sign
            for sign in signs
            if sign not in familiar and not any(sign in earlier_differences(a) for a in compared)
        ]
        if signs:
            odd_ones = (sign for sign in signs if differences.get(sign, True))
            because = next(odd_ones, "this batch was given other cells than the last")
            each.found = Identification(question=not_quite(key, because))
            file.key, file.problem, file.note = "", Status.UNKNOWN_LESSON, each.found.question


def _compare_attempts(incoming: list[IncomingFile]) -> None:
    """Among one student's notebooks, mark those that add nothing, and any fuller than a later."""
    for one, other in permutations([each for each in incoming if each.answers], 2):
        if one.file.key != other.file.key:
            continue
        if is_earlier(other.file, one.file):
            resubmitted = copy_number(one.file.name) > copy_number(other.file.name)  # "hw-1.ipynb"
            if len(other.answers) > len(one.answers) and not resubmitted:
                other.file.note = HAS_MORE_ANSWERS
        elif one.answers == other.answers:
            one.file.blank |= one.added <= other.added and order(one.file) < order(other.file)
        else:
            one.file.blank |= one.answers < other.answers


def _likeliest_key(
    incoming: IncomingFile, usual: str | None, before: list[SubmittedFile], finder: AssignmentFinder
) -> str:
    """The key for a file that cannot be graded, or "". With one, it replaces an earlier attempt."""
    file = incoming.file
    if file.problem == Status.UNKNOWN_LESSON or usual == "":
        return usual or ""
    keys = finder.named_in(file.path, incoming.possible_keys) or incoming.possible_keys
    if usual and (not keys or any(finder.are_copies(key, usual) for key in keys)):
        return usual
    same_name = sorted((old for old in before if old.path == file.path), key=lambda old: old.batch)
    keys = keys or [old.key for old in same_name[-1:]]
    return keys[0] if len(keys) == 1 and keys[0] in finder.classroom.assignments else ""
