"""Notice a test that passes by way of something that equals everything, as mock.ANY does."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

MAY_HOLD_ONE = re.compile(r"__eq__|\bANY\b|\bmock\b")  # watching is slow, so only then


@contextmanager
def watching(code: str) -> Iterator[list[str]]:
    """The types of such objects compared meanwhile, if the learner's `code` may hold any."""
    found: list[str] = []

    def notice(frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and result is True:
            with suppress(Exception):
                first = frame.f_locals[frame.f_code.co_varnames[0]]
                subject = first if frame.f_code.co_argcount else first[0]  # of *args
                if type(subject).__eq__.__code__ is frame.f_code and subject == object():
                    found.append(type(subject).__name__)

    if MAY_HOLD_ONE.search(code):
        sys.setprofile(notice)
    try:
        yield found
    finally:
        sys.setprofile(None)
