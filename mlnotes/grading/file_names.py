"""What the name of a file or a folder says about it."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from mlnotes.grading.names import tokens

# Words that people use for a piece of work, or for a pile of it, and never for a person.
WORK_WORDS = """
    all answer assignment attempt backup batch class code completed copy corrected course data
    desktop doc document download draft exam exercise export file final first fix fixed fixes
    folder grading hand handin home homework hw in inbox jupyter lab late latest learning lesson
    machine main midterm mine ml mlnotes my new notebook of old original part problem project ps
    pset python quiz renamed repaired resubmission resubmit resubmitted revised second section set
    solution solved src sub submission submit submitted task unit untitled updated upload v
    version week work
"""
CLASS_FOLDER = re.compile(r"submissions|submitted|fixes", re.IGNORECASE)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def stem(name: str) -> str:
    """A notebook's or a zip's name without its ending. Any other name is left as it is."""
    return PurePosixPath(name).stem if is_zip(name) or is_notebook(name) else name


def copy_number(name: str) -> int:
    """2 for "notes-2.ipynb" or "notes (2).ipynb", and 0 for a file that is not a copy."""
    match = re.search(r"(?:-|-Copy| \(| copy )(\d+)\)?$", PurePosixPath(name).stem)
    return int(match[1]) if match else 0


def could_be_a_person(name: str, besides: Collection[str] = ()) -> bool:
    """True for "ann_hw3" or "4107", and False for "Week 3", "section A" or the words `besides`."""
    ordinary = {*WORK_WORDS.split(), *tokens(" ".join(besides))}
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z]\b)", " ", stem(name))  # as in "sectionA"
    parts = [part for part in tokens(spaced) if not re.fullmatch(r"\d\d?", part)]
    rest = [part for part in parts if not {part, part.removesuffix("s")} & ordinary]
    if len(rest) < len(parts):  # beside an ordinary word, a single letter is not an initial
        rest = [part for part in rest if len(part) > 1]
    return not parts or (bool(rest) and not CLASS_FOLDER.search(name))
