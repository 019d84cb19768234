"""What goes into a run, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from mlnotes.course.lessons import CourseError


class NoSandbox(CourseError):
    """This machine cannot confine a submission."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Submissions cannot be confined on this machine: {reason}.\n"
            "Nothing was run. The ways forward:\n"
            "  - grade with Python 3.14 or earlier, on macOS or on Linux 6.2 or later with\n"
            "    Landlock (on Windows, in WSL 2);\n"
            "  - grade in a throwaway virtual machine or container, with --no-sandbox;\n"
            "  - pass --no-sandbox here, and the students' code can do all that you can."
        )


@dataclass(frozen=True)
class Limits:
    """What one submission may use: seconds of a processor, and bytes of memory, output and disk."""

    seconds: float = 60
    memory: int = 2 * 1024**3
    output: int = 100_000
    disk: int = 256 * 1024**2


@dataclass
class ModelAnswers:
    """The assignment with the instructor's answers in it. It is run once, if it is ever needed."""

    notebook: NotebookNode
    names: frozenset[str]  # what those answers define
    results: "dict[str, CellResult] | None" = None


@dataclass(frozen=True)
class Job:
    """A rebuilt notebook. It runs in a scratch folder with a copy of `files`, or in `folder`.

    `added` has the indices of the learner's own cells, and `shown` those that a person will mark.
    `ticks` names the exercises that had passed when the notebook was saved.
    """

    key: str
    notebook: NotebookNode
    files: Sequence[Path] = ()
    folder: Path | None = None
    added: frozenset[int] = frozenset()
    shown: frozenset[int] = frozenset()
    ticks: frozenset[str] = frozenset()
    model_answers: ModelAnswers | None = None


@dataclass(frozen=True)
class Cause:
    """Something outside an answer that may be why it failed.

    A `sure` cause always holds the score for review. Any other could as well be the answer's own
    fault, so it holds the score only if the saved notebook shows that the test had passed.
    """

    text: str
    sure: bool = False
    undefined: bool = False  # it is a name that is not defined


@dataclass(frozen=True)
class CellResult:
    """The points for one test cell. `text` is safe to show to the student."""

    points: float
    max_points: float
    passed: bool
    mistake: str | None = None
    text: str = ""
    cause: Cause | None = None
    # These two are only for comparing with the model answers, as they may quote a hidden test.
    error: str = ""  # what cost a plain test its points
    stderr: str = ""  # what a plain test that passed wrote there, less its digits and spaces


@dataclass(frozen=True)
class Result:
    """Results by grade id, the student's own output by cell index, and any limit that was hit."""

    key: str
    cells: dict[str, CellResult]
    outputs: dict[int, str]
    trouble: str | None = None
    doubts: tuple[str, ...] = ()  # why points that were lost may not be the answers' fault
    # What the cells of hand-marked answers drew or displayed, as Jupyter's MIME bundles.
    displays: dict[int, list[dict[str, str]]] = field(default_factory=dict)
