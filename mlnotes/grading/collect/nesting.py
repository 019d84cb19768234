"""Find the level of folders, or of loose files, that is named after the students.

`alice/homework/hw.ipynb` and `week3/alice/hw.ipynb` have the same shape, so only the names can
tell one student's work from a class. Where they do not, the instructor is asked.
"""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace

from mlnotes.course.lessons import CourseError
from mlnotes.grading.collect.archive import Entry, Parts
from mlnotes.grading.file_names import CLASS_FOLDER, could_be_a_person, is_notebook, is_zip, stem

A_CLASS = 3  # this many names side by side are a class, and not one student's files


def common_folders(entries: list[Entry]) -> Parts:
    """The chain of folders that holds all the work, whatever stray files lie beside them.

    An empty folder at the top ends it, since that may be a student who handed in nothing.
    """
    chain: Parts = ()
    while True:
        depth = len(chain)
        below = [entry for entry in entries if entry.is_in(chain) and entry.parts != chain]
        tops = {entry.parts[depth] for entry in below if len(entry.parts) > depth + 1}
        beside = [entry for entry in below if entry.parts[depth] not in tops]
        work = any(is_notebook(entry.parts[-1]) or is_zip(entry.parts[-1]) for entry in beside)
        if len(tops) != 1 or work or not (chain or all(entry.is_file for entry in beside)):
            return chain
        chain += (tops.pop(),)


def unwrapped(entries: list[Entry], folders: Parts) -> list[Entry]:
    """The entries, with those folders taken off the front of their paths."""
    return [
        replace(entry, parts=entry.parts[len(folders) :]) if entry.is_in(folders) else entry
        for entry in entries
        if entry.parts != folders[: len(entry.parts)]
    ]


def wrapped(entries: list[Entry], folder: str) -> list[Entry]:
    return [Entry((folder,)), *(replace(entry, parts=(folder, *entry.parts)) for entry in entries)]


def from_students_down(
    entries: list[Entry],
    chain: Parts,
    source: str,
    lessons: Collection[str],
    known: Mapping[str, Collection[str]],
) -> list[Entry]:
    """The entries, each with a path that starts at its student.

    The students are either what is in the last of the common folders, `chain`; or there is one
    student, who has given their name to one of those folders or to the batch itself, `source`.
    `known` has the names of the files that each of the course's students has handed in.
    """
    depth = len(chain)
    notebooks = [e.parts for e in entries if e.is_in(chain) and is_notebook(e.parts[-1])]
    inner = sorted({parts[depth] for parts in notebooks if parts[depth:]})
    if not chain and (len(inner) != 1 or len({entry.parts[0] for entry in entries}) > 1):
        only_lessons = all(len(parts) == 1 and stem(parts[0]) in lessons for parts in notebooks)
        one_student = len(inner) > 1 and only_lessons and could_be_a_person(source, lessons)
        return wrapped(entries, source) if one_student else entries

    # No student is above a folder with a name such as "submissions".
    start = max((i + 1 for i, name in enumerate(chain) if CLASS_FOLDER.search(name)), default=0)
    outer_people: list[str] = []
    for name in chain[start:]:
        if could_be_a_person(name, [*lessons, *outer_people]):
            outer_people.append(name)
    inner_people = [name for name in inner if could_be_a_person(name, [*lessons, *outer_people])]
    enrolled = [name for name in outer_people if stem(name) in known][:1]
    outer_people = enrolled or outer_people

    if not outer_people:
        if inner_people or (start and len(inner) >= A_CLASS):
            return unwrapped(entries, chain)
        if could_be_a_person(source, lessons):
            return wrapped(entries, source)
        if not (chain and inner):
            return entries
    elif len(inner_people) > 1:
        same_file_name_twice = len({parts[-1] for parts in notebooks}) < len(notebooks)
        like_a_class = not enrolled and (len(inner_people) >= A_CLASS or same_file_name_twice)
        if like_a_class or all(stem(name) in known for name in inner_people):
            return unwrapped(entries, chain)
    else:
        before = known.get(stem(outer_people[0]))
        if inner_people and not is_notebook(inner_people[0]):  # as in xy101/ann/hw.ipynb
            rival = before is None
        else:  # as in xy101/week3/ann.ipynb, or xy101/bob.ipynb after xy101/ann.ipynb
            rival = len(inner) == len(inner_people) == 1 and len(stem(inner[0])) > 2
            rival = rival and (_others(before, inner[0], lessons) if before else depth - start > 1)
        if rival:
            outer_people += inner_people
        elif len(outer_people) == 1:
            return unwrapped(entries, chain[: chain.index(outer_people[0])])
    raise _question(chain, inner, outer_people)


def _others(files: Collection[str], name: str, lessons: Collection[str]) -> bool:
    """Whether each of these files seems named after a person, and another than `name` does."""
    return all(
        len(stem(file)) > 2
        and could_be_a_person(file, [*lessons, stem(name)])
        and could_be_a_person(name, [stem(file)])
        for file in files
    )


def _question(chain: Parts, inner: list[str], candidates: list[str]) -> CourseError:
    folder = "/".join(chain)
    names = [shlex.quote(stem(name)) for name in candidates] or ["NAME"]
    one = " or ".join(f"--student {name}" for name in names)
    many = f"--inside {shlex.quote(folder)}, if the students are {', '.join(inner[:A_CLASS])}"
    return CourseError(
        f"It is not clear whose work is in {folder}, so nothing was graded. Run this again with\n"
        f"  {one}, if it is all one student's" + f";\n  {many}" * (len(inner) > 1) + "."
    )
