"""Concept questions: read the learner's letter, and explain the option that it names."""

from mlnotes.checking.attempt import Finding
from mlnotes.checking.exercise import Quiz


def letter_of(answer: object) -> str:
    """The letter as people type it: "b", "B", "(b)" and "b." are one answer."""
    return answer.strip(" \t\n().").lower() if isinstance(answer, str) else repr(answer)[:40]


def fault(quiz: Quiz, answer: object) -> Finding | None:
    """What is wrong with the answer, if anything."""
    letter = letter_of(answer)
    choices = ", ".join(f'"{option}"' for option in quiz.options)
    if answer is None or answer is ... or letter in ("", "?"):
        advice = f'Replace "?" with one of {choices}, run that cell, then run this one.'
        return Finding("not_started", "not started.", advice)
    if letter not in quiz.options:
        advice = f"Answer with a single letter in quotes: one of {choices}."
        return Finding("not_an_option", f"{answer!r:.40} is not one of the options.", advice)
    if letter != quiz.right:
        return Finding(f"option_{letter}", f"({letter}) is not it.", quiz.options[letter])
    return None
