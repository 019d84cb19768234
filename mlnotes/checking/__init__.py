"""Run an answer, compare it, diagnose it and report. Nothing here knows a particular exercise."""

from mlnotes.checking.display import CheckFailed
from mlnotes.checking.editing import edited
from mlnotes.checking.exercise import Case, Curve, Exercise, Extreme, Function, Mistake, Quiz
from mlnotes.checking.verdict import Verdict, confirm, examine

__all__ = [
    "Case",
    "CheckFailed",
    "Curve",
    "Exercise",
    "Extreme",
    "Function",
    "Mistake",
    "Quiz",
    "Verdict",
    "confirm",
    "edited",
    "examine",
]
