import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlnotes.course import reading
from mlnotes.course.reading import Unreadable, read_file, read_notebook
from mlnotes.course.rebuild import rebuild
from mlnotes.course.recognition import recognize
from tests.course.samples import lesson, sources, to_bytes

EDITION = lesson()
CLEAN = to_bytes(EDITION)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_the_encodings_that_editors_save(encoding):
    assert read_notebook(CLEAN.decode().replace("\n", "\r\n").encode(encoding)) == EDITION


def test_reads_format_3():
    cells = [nbformat.v3.new_code_cell("x = 1")]
    old = nbformat.v3.new_notebook(worksheets=[nbformat.v3.new_worksheet(cells=cells)])
    assert sources(read_notebook(nbformat.v3.writes_json(old).encode())) == ["x = 1"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (CLEAN[:-200], "truncated"),
        (CLEAN.decode().encode("cp1252"), "not UTF-8"),
        (b"<!DOCTYPE html><html>", "HTML"),
        (b"%PDF-1.7\xff", "PDF"),
        (b"PK\x03\x04\xff", "zip"),
        (b"import numpy", "not a notebook"),
        (b"{\n<<<<<<< HEAD\n", "merge conflict"),
        (b"[1]", "no cells"),
        (b'{"cells": 3}', "malformed"),
        (b'{"cells": [{"source": 3}]}', "malformed"),
        (b'{"cells":' * 100_000, "damaged"),
        (json.dumps({"cells": [{}] * 10_001}).encode(), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_names_the_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_notebook(data)


def test_refuses_a_huge_file(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 100)
    (tmp_path / "big.ipynb").write_bytes(CLEAN)
    with pytest.raises(Unreadable, match="too large"):
        read_file(tmp_path / "big.ipynb")


JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("data"), inner),
    max_leaves=3,
)
FIELDS = ["cell_type", "source", "id", "metadata", "outputs", "attachments"]
MARKS = ["grade_id", "checksum", "solution", "points", "grade"]


@given(st.lists(st.tuples(st.integers(0, 11), st.sampled_from(FIELDS + MARKS), JUNK), max_size=4))
def test_a_malformed_notebook_is_refused_or_rebuilt(damage):
    content = json.loads(CLEAN)
    for index, field, value in sorted(damage, key=lambda change: change[1] in FIELDS):
        cell = content["cells"][index]
        (cell if field in FIELDS else cell["metadata"]["nbgrader"])[field] = value
    try:
        notebook = read_notebook(json.dumps(content).encode())
    except Unreadable:
        return
    assert recognize(notebook, {"doubling": EDITION}) == "doubling"
    assert read_notebook(to_bytes(rebuild(notebook, EDITION).notebook)).cells
