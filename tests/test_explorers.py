"""Every explorer of every lesson, with each control moved to both ends."""

import itertools
import re

import pytest

from mlnotes.course.lessons import lesson_names
from tests.explorers import explorers_of


def frame_at(explorer, values):
    for name, value in values.items():
        explorer.controls[name].holder.value = value
    assert not re.search(r"\b(nan|inf)\b", explorer.caption), values
    return bytes(explorer.image.value)


@pytest.mark.parametrize("lesson", [name for name in lesson_names() if name[:2] != "00"])
def test_each_control_changes_the_picture_and_leaves_no_trace(lesson):
    explorers = explorers_of(lesson)
    assert explorers
    assert any("Running on your " in explorer.credit() for explorer in explorers)
    for explorer in explorers:
        start, first = explorer.values, bytes(explorer.image.value)
        ends = {name: (c.values[0], c.values[-1]) for name, c in explorer.controls.items()}
        for name, (low, high) in ends.items():
            assert frame_at(explorer, start | {name: low}) != frame_at(
                explorer, start | {name: high}
            ), name
        for corner in itertools.islice(itertools.product(*ends.values()), 16):
            frame_at(explorer, dict(zip(ends, corner)))
        assert frame_at(explorer, start) == first
