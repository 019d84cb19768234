from mlnotes.course.progress import progress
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
