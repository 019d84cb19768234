import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from mlnotes import CheckFailed, check
from mlnotes.course import folder, ticks
from mlnotes.course.lessons import blank
from mlnotes.course.progress import progress
from mlnotes.exercises import session
from tests.course import samples
from tests.course.samples import answered, at, lesson, show, strip, to_bytes


def saved(**signs):
    notebook = answered(lesson())
    for name, sign in signs.items():
        show(notebook, name, sign)
    return notebook


def test_a_new_course_points_to_its_first_exercise(course):
    report = progress(course)
    assert (report.passed, report.total) == (0, 6)
    assert 'Next: <a href="01_doubling.ipynb#Exercise:-double-it">' in report._repr_html_()


def test_saved_checks_are_counted(course):
    (course / "01_doubling.ipynb").write_bytes(to_bytes(saved(double="✓", halve="✗", which="○")))
    assert repr(progress(course)).splitlines() == [
        "1 of 6 exercises passed. Next: halve, in 01_doubling.ipynb",
        "01  Doubling    1/3  ✓✗○",
        "02  Powers      0/3  ○○○",
    ]


def test_the_copy_that_has_come_furthest_counts_and_its_name_stays_text(course):
    (course / "a&b #1.ipynb").write_bytes(to_bytes(strip(saved(double="✓"))))
    assert 'Next: <a href="a%26b%20%231.ipynb#The-way-back">' in progress(course)._repr_html_()


def test_an_exercise_with_no_heading_is_linked_by_its_text(course):
    notebook = saved(double="✓", halve="✓")
    (course / "01_doubling.ipynb").write_bytes(to_bytes(notebook))
    text = notebook.cells[at(notebook, "which") - 1]
    assert f'Next: <a href="01_doubling.ipynb#cell-id={text.id}">' in progress(course)._repr_html_()


def test_an_unreadable_notebook_is_named(course):
    (course / "01_doubling.ipynb").write_bytes(b"")
    report = progress(course)
    assert report.total == 6
    assert "01_doubling.ipynb is not counted. The file is empty" in repr(report)


@pytest.mark.parametrize(
    ("then", "passed"),
    [
        (saved(), 1),
        (saved(double="○"), 1),
        (saved(double="✗"), 0),
        (answered(lesson(), double=samples.WRONG), 0),
        (lesson(), 0),
    ],
)
def test_a_pass_lasts_for_as_long_as_its_answer(course, then, passed):
    for notebook in saved(double="✓"), then:
        ticks.remember(course, notebook, ticks.saved(notebook))
    samples.cell(then, "check_double").outputs = []
    (course / "01_doubling.ipynb").write_bytes(to_bytes(then))
    assert progress(course).passed == passed


def test_a_tick_for_an_answer_in_another_cell_does_not_survive_a_reset(course):
    ticks.remember(course, lesson(), {"double": "passed"})
    assert progress(course).passed == 0


EDITS = [
    lambda notebook, index: samples.duplicate(notebook, index, index).update(outputs=[]),
    lambda notebook, index: samples.duplicate(notebook, index, 99),
    lambda notebook, index: notebook.cells[index].update(
        source=f"{notebook.cells[index].source}  # mine"
    ),
    lambda notebook, index: notebook.cells.append(notebook.cells.pop(index)),
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(EDITS), st.sampled_from(list(samples.ANSWERS))), max_size=4),
    st.sampled_from([lambda notebook: notebook, strip, samples.as_colab, samples.as_vs_code]),
)
@example([(EDITS[0], "double")], samples.as_colab)
@example([(samples.merge, "halve")], strip)
def test_an_update_loses_no_tick(course, edits, editor):
    ticks.remember(course, saved(), dict.fromkeys(samples.ANSWERS, "failed"))
    notebook = answered(lesson(words="Older"))
    for name, sign in ("double", "✓"), ("halve", "✓"), ("which", "✗"):
        show(notebook, name, sign)
    for edit, name in edits:
        edit(notebook, at(notebook, f"check_{name}"))
    (course / "01_doubling.ipynb").write_bytes(to_bytes(editor(notebook)))
    assert progress(course).passed == 2
    assert folder.update(course)
    assert progress(course).passed == 2


def test_a_check_run_since_the_last_save_counts_but_an_experiment_does_not(tmp_path, monkeypatch):
    def feature_means(X):
        return X.mean(axis=0)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(session, "in_notebook", lambda: True)
    monkeypatch.setattr(session, "latest", {})
    monkeypatch.setattr(session, "_passed", {})
    file = tmp_path / "00_start_here.ipynb"
    file.write_bytes(to_bytes(blank(file.stem)))
    check("feature_means", feature_means)
    with suppress(CheckFailed):
        check("feature_means", lambda X: X.mean(axis=1))
    assert progress().passed == 1
    later = session.latest["feature_means"][1] + 1
    os.utime(file, (later, later))  # as when it is reset
    assert progress().passed == 0
