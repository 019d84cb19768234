"""Match the students who were graded to the rows of a sheet, and lessons to its columns.

A grade in the wrong row is worse than a gap, so whatever is in doubt stays unmatched.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from mlnotes.grading.senders import Sender
from mlnotes.grading.sheets import Pupil, Sheet


def match_pupils(senders: Iterable[Sender], sheet: Sheet) -> dict[Pupil, Sender]:
    """The sender for each row that has exactly one: by the LMS's id, a login, or else the name."""
    by_id, by_alias, by_name = (defaultdict[str, set[Pupil]](set) for _ in range(3))
    for pupil in sheet.pupils:
        by_id[pupil.id].add(pupil)
        for alias in (alias.strip().casefold() for alias in pupil.aliases):
            by_alias[alias].add(pupil)
            by_alias[alias.partition("@")[0]].add(pupil)
        for spelling in spellings(pupil.names[0]):
            by_name[spelling].add(pupil)
    claims = defaultdict(list)
    for sender in senders:
        if sender.lms == sheet.lms:
            pupils = {p for p in by_id[sender.student] if sheet.lms == "canvas" or _same(sender, p)}
        else:
            pupils = (
                set() if sender.lms else by_id[sender.student] | by_alias[sender.student.casefold()]
            )
            pupils = pupils or {p for spelling in spellings(sender.name) for p in by_name[spelling]}
        if len({pupil.id for pupil in pupils}) == 1:
            for pupil in pupils:
                claims[pupil].append(sender)
    return {pupil: found[0] for pupil, found in claims.items() if len(found) == 1}


def _same(sender: Sender, pupil: Pupil) -> bool:
    """Whether the names agree. Another assignment's worksheet may reuse a participant's number."""
    ours = spellings(sender.name) | spellings(sender.name, lossy=True)
    for name in pupil.names:
        if ours & (spellings(name) | spellings(name, lossy=True)):
            return True
    words, theirs = set(_words(sender.name)), set(_words(pupil.names[0]))
    return not ours or (min(len(words), len(theirs)) > 1 and (words <= theirs or theirs <= words))


def spellings(name: str, *, lossy: bool = False) -> set[str]:
    """A name's letters, with either name first. `lossy` drops what a wrong encoding would spoil."""
    if lossy:
        name = unicodedata.normalize("NFC", name).encode("ascii", "ignore").decode()
    words = _words(name[:200])
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def names_lesson(title: str, lesson: str) -> bool:
    """Whether a title names a lesson, as "Lesson 3" or "Gradient descent" name the third."""
    said = " ".join(_words(re.sub(r"\(\d+\)$", "", title)))
    number, topic = re.match(r"(?:(\d+) )?(.*)", " ".join(_words(lesson))).groups()  # type: ignore[union-attr]
    if f" {topic} " in f" {said} " or topic.replace(" ", "") == said.replace(" ", ""):
        return True
    return bool(number and re.search(rf"\b(lesson|notebook|mlnotes) ?0?{int(number)}\b", said))
