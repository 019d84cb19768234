"""The exercises, one file a lesson. Every Exercise and Quiz in a `lessonNN_*.py` is found here."""

import difflib
import functools
import importlib
import pkgutil
import re
from pathlib import Path

from mlnotes.checking import Exercise, Quiz


def lessons() -> list[str]:
    """The lessons that have a file of exercises, by their notebooks' names."""
    modules = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return [name.removeprefix("lesson") for name in modules if name.startswith("lesson")]


@functools.cache
def of_lesson(lesson: str) -> dict[str, Exercise | Quiz]:
    """One lesson's exercises and questions, by name."""
    module = importlib.import_module(f"{__name__}.lesson{lesson}")
    found = {item.name: item for item in vars(module).values() if isinstance(item, Exercise | Quiz)}
    functions = {name: item for name, item in found.items() if isinstance(item, Exercise)}
    for exercise in functions.values():
        exercise.siblings = {name: item for name, item in functions.items() if item is not exercise}
    return found


def everything() -> dict[str, Exercise | Quiz]:
    """Every exercise and question. This imports every lesson, and with them scikit-learn."""
    return {name: item for lesson in lessons() for name, item in of_lesson(lesson).items()}


@functools.cache
def find(name: str) -> Exercise | Quiz:
    """The exercise or concept question of this name.

    Later lessons are slow to import, so the files are searched as text. The one that sets `NAME` is
    imported first, and after it only those that mention `name`.
    """
    files = sorted(file for folder in __path__ for file in Path(folder).glob("lesson*.py"))
    texts = {file.stem.removeprefix("lesson"): file.read_text("utf-8") for file in files}
    for pattern in rf"\n{re.escape(name.upper())} = ", rf"\b{re.escape(name)}\b":
        for lesson, text in texts.items():
            if re.search(pattern, text) and name in of_lesson(lesson):
                return of_lesson(lesson)[name]
    defined = re.findall(r"\n(\w+) = (?:Exercise|Quiz)\(", "".join(texts.values()))
    similar = difflib.get_close_matches(name, map(str.lower, defined), n=1)
    guess = f' Did you mean "{similar[0]}"?' if similar else ""
    raise LookupError(f"There is no exercise called {name!r}.{guess}")
