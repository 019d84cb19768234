"""Compare names that different systems have spelt in different ways."""

import re
import unicodedata
from collections.abc import Collection

from mlnotes.course.lessons import CourseError

ACCENTS = re.compile("[\u0300-\u036f]")  # only these: the marks in Hindi or Thai tell names apart
DOTLESS = str.maketrans("ı", "i")  # in capitals, the Turkish ı is a plain I
UNLIKE, PART_OF_NAME, WHOLE_NAME = range(3)


def words(text: str) -> list[str]:
    """The words and numbers, without capitals or accents."""
    text = ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(DOTLESS)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def tokens(text: str) -> list[str]:
    """The words, with numbers set apart from letters: "HW03" gives "hw" and "3"."""
    return [part for word in words(text) for part in re.findall(r"\D+|[1-9]\d*|0(?!\d)", word)]


def ascii_only(name: str) -> str:
    """What a wrong encoding, or Canvas's quiz download, leaves of a name."""
    return unicodedata.normalize("NFC", name).encode("ascii", "ignore").decode()


def spellings(name: str) -> set[str]:
    """A name's letters, starting from each of its words: "Ann Lee" gives "annlee" and "leeann"."""
    parts = words(name[:200])
    return {"".join(parts[i:] + parts[:i]) for i in range(len(parts))}


def likeness(squeezed: str, name: str) -> int:
    """How well a name that has lost its spaces, as in Canvas's file names, fits another."""
    letters, forms = "".join(words(squeezed)), (name, ascii_only(name))
    if any(letters in (spellings(form) or {""}) for form in forms):
        return WHOLE_NAME
    rest = letters
    for word in sorted({word for form in forms for word in words(form)}, key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    return PART_OF_NAME if letters and not rest else UNLIKE


def lesson_called(wanted: str, lessons: Collection[str]) -> str:
    """The one lesson with this name, number or part of a name."""
    part = wanted.removesuffix(".ipynb")
    found = [name for name in lessons if name == part] or [
        name
        for name in lessons
        if (name.startswith(f"{part:0>2}_") if part.isdigit() else part.lower() in name.lower())
    ]
    if len(found) != 1:
        raise CourseError(f"--lesson {wanted} must name one of these: {', '.join(lessons)}.")
    return found[0]
